from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from governance.access.delegation import governs_whole_tenant, require_whole_tenant
from governance.access.policy import Policy
from governance.access.principals import Can, Principal, labels
from governance.console.kit.forms import bound, form_page
from governance.console.policy_form import PolicyForm, consequences, label_of, value_of
from governance.console.routing import FORM, POST, page
from governance.models import Job
from governance.policies import rescan, versions
from governance.policies.rehearsal import rehearse

_VERSIONS_SHOWN = 50
_EFFECTS_SHOWN = 25


def _worded(differences: Iterable[versions.Difference]) -> list[tuple[str, str, str]]:
    return [(label_of(name), value_of(name, before), value_of(name, after)) for name, before, after in differences]


@page("policy/", "policy", Can.AUDIT)
def current_policy(request: HttpRequest, principal: Principal) -> HttpResponseBase:
    return policy_version(request, principal, principal.tenant.policy_version)


@page("policy/versions/<int:version>/", "policy-version", Can.AUDIT)
def policy_version(request: HttpRequest, principal: Principal, version: int) -> HttpResponse:
    row = versions.version_of(principal, version)
    recent = list(versions.history(principal).order_by("-version")[:_VERSIONS_SHOWN])
    authors = labels(principal.tenant, (each.author for each in recent))
    form = PolicyForm(policy=Policy.model_validate(row.rules), version=version)
    context = {
        "title": "Policy",
        "row": row,
        "is_current": version == principal.tenant.policy_version,
        "may_edit": principal.can(Can.ADMINISTER) and governs_whole_tenant(principal),
        "changes": _worded(versions.changes_in(row)),
        "history": [(each, authors[each.author]) for each in recent],
        "sections": [
            (title, [(field.label, value_of(field.name, field.initial)) for field in fields])
            for title, _, _, fields in form.sections()
        ],
        "rescan": Job.objects.filter(tenant=principal.tenant, kind=rescan.KIND).order_by("id").last(),
    }
    return render(request, "policy/version.html", context)


@page("policy/edit/", "policy-edit", Can.ADMINISTER, methods=FORM)
def edit_policy(request: HttpRequest, principal: Principal) -> HttpResponse:
    require_whole_tenant(principal)
    form = bound(request, PolicyForm, policy=principal.policy, version=principal.tenant.policy_version)

    def go_on(data: dict[str, Any]) -> HttpResponse:
        if "save" in request.POST:
            row = versions.save_policy(
                principal, form.policy(), data["based_on"], force=request.POST["save"] == "force"
            )
            messages.success(request, f"Version {row.version} is in force.")
            return redirect("policy")
        if "back" in request.POST:
            return render(request, "policy/edit.html", {"title": "Change the policy", "form": form})
        rehearsal = rehearse(principal, form.policy())
        context = {
            "rehearsal": rehearsal,
            "changes": _worded(rehearsal.differences),
            "effects": rehearsal.effects[:_EFFECTS_SHOWN],
            "consequences": consequences(rehearsal.differences),
        }
        return render(request, "policy/dry_run.html", {"title": "What this change would do", "form": form, **context})

    return form_page(request, "Change the policy", form, go_on, template="policy/edit.html")


@page("policy/versions/<int:version>/rollback/", "policy-rollback", Can.ADMINISTER)
def roll_back(request: HttpRequest, principal: Principal, version: int) -> HttpResponse:
    """The form, filled in from an earlier version, so that a rollback gets its dry run too."""
    require_whole_tenant(principal)
    earlier = Policy.model_validate(versions.version_of(principal, version).rules)
    form = PolicyForm(policy=earlier, version=principal.tenant.policy_version)
    return render(request, "policy/edit.html", {"title": f"Roll back to version {version}", "form": form})


@page("policy/rescan/", "policy-rescan", Can.ADMINISTER, methods=POST)
def start_rescan(request: HttpRequest, principal: Principal) -> HttpResponse:
    rescan.request_rescan(principal)
    return redirect("policy")
