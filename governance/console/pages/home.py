from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance.access.principals import Can, Principal
from governance.console.routing import POST, open_page, page
from governance.console.session import switch_tenant


@page("", "home", Can.REVIEW, Can.AUDIT)
def home(request: HttpRequest, principal: Principal) -> HttpResponse:
    return redirect("overview" if principal.can(Can.REVIEW) else "audit-list")


@open_page("switch-tenant/", "switch-tenant", methods=POST)
@login_required
def switch(request: HttpRequest) -> HttpResponse:
    switch_tenant(request, request.POST.get("tenant", ""))
    return redirect("home")
