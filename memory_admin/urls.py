from django.urls import include, path, re_path

from governance.api.mcp import mcp

urlpatterns = [
    path("api/v1/", include("governance.api.urls")),
    re_path(r"^mcp/?$", mcp, name="mcp"),
    path("", include("governance.api.health")),
    path("", include("governance.api.mem0.urls")),
    path("accounts/", include("allauth.urls")),
    path("", include("governance.console.urls")),
]
