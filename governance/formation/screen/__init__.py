"""The screen that holds writes which try to steer an agent against its owner."""

from governance.formation.screen.findings import RULES, Finding
from governance.formation.screen.likeness import resembles
from governance.formation.screen.personal import is_about_self
from governance.formation.screen.screening import STRICTNESS, screen, warm_up

__all__ = ["RULES", "STRICTNESS", "Finding", "is_about_self", "resembles", "screen", "warm_up"]
