"""The scrub, on files of its own whose rows have moved between pages many times."""

import random
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from governance.errors import Unavailable
from governance.storage import slack
from governance.storage.scrub import scrub_file


class Churn:
    """Rows of many sizes that grow, shrink and go. Each text repeats a word that no other has."""

    def __init__(self, path):
        self.path, self.chance, self.rows, self.written = path, random.Random(1), {}, 0
        self.db = sqlite3.connect(path, 30, isolation_level=None)
        self.db.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=OFF; PRAGMA wal_autocheckpoint=20;"
            "CREATE TABLE note (id INTEGER PRIMARY KEY, text TEXT); CREATE INDEX by_text ON note (text)"
        )

    def change(self, count):
        self.db.execute("BEGIN IMMEDIATE")
        for _ in range(count):
            self.written += 1
            key = self.chance.randrange(3_000)
            self.rows[key] = f"<w{self.written}>" * self.chance.choice([1, 2, 5, 9, 20, 40, 60, 700])
            self.db.execute("INSERT INTO note VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text=?2", (key, self.rows[key]))
        self.db.execute("COMMIT")

    def deleted_words(self):
        return {f"<w{number + 1}>" for number in range(self.written)} - set(words_in("".join(self.rows.values())))

    def words_on_disk(self):
        # Through another process, since closing the file here would drop this one's locks.
        files = [self.path, f"{self.path}-wal"]
        return set(words_in(subprocess.check_output(["cat", *files]).decode("latin-1")))

    def assert_whole(self):
        with closing(sqlite3.connect(self.path)) as fresh:
            assert fresh.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert dict(fresh.execute("SELECT * FROM note")) == self.rows


def words_in(text):
    return re.findall(r"<w\d+>", text)


@pytest.fixture
def churn(tmp_path):
    churn = Churn(str(tmp_path / "db"))
    churn.change(8_000)
    yield churn
    churn.db.close()


def test_it_removes_what_secure_delete_leaves(churn):
    churn.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert churn.deleted_words() & churn.words_on_disk()

    scrub_file(churn.path)

    assert not churn.deleted_words() & churn.words_on_disk()
    churn.assert_whole()


def test_a_writer_goes_on_meanwhile_and_its_cached_pages_bring_nothing_back(churn, monkeypatch):
    deleted, zero_pages, empty_log = churn.deleted_words(), slack._zero_pages, slack._empty_log
    churn.db.execute("PRAGMA cache_size=-100000")

    def write_around(*arguments):
        monkeypatch.setattr(slack, "_zero_pages", zero_pages)
        churn.db.execute("SELECT count(text) FROM note NOT INDEXED").fetchall()
        zero_pages(*arguments)
        for count in (100, 1, 1):
            churn.change(count)
        _, logged, copied = churn.db.execute("PRAGMA wal_checkpoint").fetchone()
        assert logged > copied == 0

    def write_first(*arguments):
        churn.change(100)
        empty_log(*arguments)

    monkeypatch.setattr(slack, "_zero_pages", write_around)
    monkeypatch.setattr(slack, "_empty_log", write_first)
    slack.zero_slack(churn.path)

    assert not deleted & churn.words_on_disk()
    churn.assert_whole()


def test_it_gives_way_to_a_long_read(churn, monkeypatch):
    monkeypatch.setattr(slack, "_TRIES_AT_THE_LOG", 1)
    with closing(sqlite3.connect(churn.path, isolation_level=None)) as backup:
        backup.executescript("BEGIN; SELECT count(*) FROM note")
        churn.change(5)
        with pytest.raises(SystemExit, match="long read"):
            slack.zero_slack(churn.path)


def test_it_leaves_alone_a_file_whose_pages_it_cannot_tell_apart(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.executescript("PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=WAL; CREATE TABLE note (text)")

    with pytest.raises(Unavailable, match="auto_vacuum"):
        scrub_file(str(tmp_path / "db"))
