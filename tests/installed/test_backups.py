"""Backups, restores and upgrades, by the real command."""

import gzip
import json
import sqlite3
import stat
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.installation import Installation, PageLabeller
from benchmarks.workload import write_items
from tests.world import FINE

STORED = Path(__file__).parent / "stored"


def exported(site, slug, *options):
    path = site.home / "out.jsonl"
    site.run("export", slug, "--format", "jsonl", "--output", path, *options)
    return path.read_bytes()


def stored_home(dump, home):
    home.mkdir()
    with closing(sqlite3.connect(home / "demur.sqlite3")) as database:
        database.executescript(gzip.decompress(dump.read_bytes()).decode())
    return Installation(home)


def test_a_backup_taken_while_someone_labels_is_whole(site, installing, tmp_path):
    site.run("campaign", "create", "live", "--overlap", 1)
    site.run("import", "live", write_items(tmp_path / "items.jsonl", 5000))
    backup, done, times = tmp_path / "demur.backup", threading.Event(), []
    with site.serving():
        page = PageLabeller(site.join("live", "first", "annotator"), f"{site.url}/c/live/label/")

        def label():
            while not done.is_set():
                times.append(page.label(FINE))

        thread = threading.Thread(target=label)
        thread.start()
        site.run("backup", backup)
        done.set()
        thread.join()
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "would overwrite" in site.attempt("restore", backup).stderr
    assert site.run("status", "live")["labels"] == len(times)
    with installing() as other:
        other.run("restore", backup)
        status = other.run("status", "live")
        assert 0 < status["labels"] == status["gold"] <= len(times)
        assert [each for each in other.home.rglob("*") if each.stat().st_mode & 0o077] == []


def test_what_is_not_a_backup_is_refused(site, tmp_path):
    (tmp_path / "notes").write_text("Not a database. " * 100)
    assert "not a backup of Demur" in site.attempt("restore", tmp_path / "notes").stderr


@pytest.mark.parametrize("dump", sorted(STORED.glob("*.sql.gz")), ids=lambda path: path.name)
def test_a_stored_database_opens_whole_and_moves_to_this_database(dump, site, tmp_path):
    old = stored_home(dump, tmp_path / "old")
    expected = json.loads(dump.with_name(dump.name.replace("sql.gz", "json")).read_text())
    old.run("backup", tmp_path / "moved")
    site.run("restore", tmp_path / "moved")
    for each in (old, site):
        status = each.run("status", "sample")
        assert {key: status[key] for key in expected["status"]} == expected["status"]
        assert each.run("agreement", "sample")["alpha"]["value"] == pytest.approx(expected["alpha"])
        # The same checksum shows that today's gold is, byte for byte, what was frozen then.
        exported(each, "sample")
        assert [r["checksum"] for r in each.run("releases", "sample")["releases"]] == [
            expected["checksum"]
        ]
    assert exported(site, "sample", "--labels") == exported(old, "sample", "--labels")
    site.run("campaign", "create", "afterwards")  # its sequences go on from the restored rows
    assert site.run("import", "afterwards", write_items(tmp_path / "new.jsonl", 3))["created"] == 3


def test_a_deletion_that_an_upgrade_interrupted_goes_on(tmp_path):
    old = stored_home(STORED / "0.1.sql.gz", tmp_path / "old")
    with closing(sqlite3.connect(old.home / "demur.sqlite3")) as database, database:
        database.execute(
            "UPDATE jobs_job SET function = 'annotation.erasure.run_deletion', state = 'queued',"
            " heartbeat = '2020-01-01', arguments = json_object('campaign_id', scope)"
            " WHERE id = (SELECT MIN(id) FROM jobs_job)"
        )
    with old.serving():
        deadline = time.monotonic() + 60
        while old.run("campaign", "list")["campaigns"]:
            assert time.monotonic() < deadline, old.log


def test_a_deleted_campaign_leaves_no_text_in_the_sqlite_file(tmp_path):
    site, file = Installation(tmp_path / "home"), tmp_path / "long.csv"
    file.write_text(f"prompt,response\nHello,{'unmistakable ' * 5000}\n")
    site.run("campaign", "create", "gone")
    site.run("import", "gone", file)

    def is_on_disk():
        return any(b"unmistakable" in path.read_bytes() for path in site.home.glob("demur.sqlite*"))

    assert is_on_disk()
    site.run("campaign", "delete", "gone", "--name", "gone")
    assert not is_on_disk()


def test_sqlite_is_copied_before_a_migration_and_a_newer_database_is_refused(tmp_path):
    site = Installation(tmp_path / "home")
    site.run("campaign", "create", "kept")

    def alter(script):
        with closing(sqlite3.connect(site.home / "demur.sqlite3")) as database:
            database.executescript(script)

    alter("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    site.run("status", "kept")
    [copy] = (site.home / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT slug FROM annotation_campaign").fetchall() == [("kept",)]
        assert not database.execute("PRAGMA table_info(django_session)").fetchall()
    alter("INSERT INTO django_migrations VALUES (NULL, 'annotation', '9999_later', '2030-01-01')")
    assert "newer version of Demur" in site.attempt("status", "kept").stderr
