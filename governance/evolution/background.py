from governance.evolution import profiles

WORK = [*profiles.WORK]
