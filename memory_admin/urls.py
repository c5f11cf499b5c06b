from django.urls import include, path

from governance.api.health import healthz

urlpatterns = [
    path("api/v1/", include("governance.api.urls")),
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("allauth.urls")),
    path("", include("governance.console.urls")),
]
