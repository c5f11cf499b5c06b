from governance.formation.retain.accepting import KIND
from governance.formation.retain.extracting import extract_slice
from governance.lifecycle.jobs import Work

WORK = [Work(KIND, "Extract memories from a transcript", extract_slice, calls_out=True)]
