from governance.console.routing import PAGES
from governance.discovery import submodules

submodules("governance.console.pages")

urlpatterns = [registered.pattern for registered in PAGES.values()]
