"""Run as a program against a server's data: makes a tenant with its cast, and prints the way in."""

import json
import sys

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from memory_admin.startup import open_database


def main(slug):
    open_database()
    from tests.cast import Cast

    PBKDF2PasswordHasher.iterations = 1
    cast = Cast(slug)
    keys = {role: getattr(cast, role).secret for role in ("agent", "reviewer", "admin", "auditor")}
    emails = {role: cast.member(role).user.email for role in ("reviewer", "admin", "auditor")}
    print(json.dumps({"keys": keys, "emails": emails}))


if __name__ == "__main__":
    main(sys.argv[1])
