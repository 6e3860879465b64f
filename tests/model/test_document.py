"""Races, driven by locks."""

from threading import Event

import pytest

from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.core.errors import Refusal
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.model import document as document_module
from stepmeans.model.document import Document
from stepmeans.model.jobs import Chaser, Job
from tests.tables import random_table


def drain(jobs, wait):
    """Return once everything that the threads posted has been delivered."""
    jobs.join()
    seen = []
    jobs.post(lambda: seen.append(True))
    wait(lambda: seen)


@pytest.mark.parametrize("late_error", [False, True])
def test_a_late_result_or_error_never_replaces_a_newer_one(jobs, wait, late_error):
    job, gate, seen = Job(jobs), Event(), []

    def slow(_):
        gate.wait()
        if late_error:
            raise Refusal("old")
        return "old"

    job.start(slow, seen.append, seen.append)
    job.start(lambda _: "new", seen.append)
    wait(lambda: seen)
    gate.set()
    drain(jobs, wait)
    assert seen == ["new"]


def test_a_result_already_on_its_way_is_dropped_by_a_cancel(jobs, wait):
    job, seen = Job(jobs), []
    job.start(lambda _: 1, seen.append)
    jobs.join()
    job.cancel()
    drain(jobs, wait)
    assert seen == []


def test_a_chaser_finishes_the_first_request_and_then_only_the_last(jobs, wait):
    chaser, gate, seen = Chaser(jobs), Event(), []
    for number in range(5):
        chaser.request(lambda number=number: gate.wait() and number, seen.append)
    gate.set()
    wait(lambda: not jobs.running)
    assert seen == [0, 4]


@pytest.fixture
def held(jobs, monkeypatch):
    """A Document whose fits wait for the gate."""
    gate, make_fit = Event(), document_module.make_fit
    monkeypatch.setattr(document_module, "make_fit", lambda *arguments: gate.wait() and make_fit(*arguments))
    document, table = Document(jobs), random_table(0)
    document.open(Work(Sources(table), default_recipe(table)))
    yield document, gate
    gate.set()


def test_waiting_for_the_fit_gives_that_of_the_latest_recipe(held, wait):
    (document, gate), seen = held, []
    document.when_current(seen.append)
    document.edit(document.recipe.with_k(7), "k")
    document.edit(document.recipe.but(purpose="Review"), "purpose")
    gate.set()
    wait(lambda: seen)
    assert [(fit.k, fit.recipe.purpose) for fit in seen] == [(7, "Review")]


def test_a_cancel_says_so_and_can_be_taken_back(held, jobs, wait):
    (document, gate), told = held, []
    jobs.refused.connect(told.append)
    document.when_current(pytest.fail)
    jobs.shown.cancel_for_user()
    gate.set()
    drain(jobs, wait)
    assert (document.fit, document.was_canceled, len(told)) == (None, True, 1)
    document.refit()
    wait(lambda: document.is_current)


def test_opening_during_a_fit_drops_that_fit(held, jobs, wait):
    (document, gate), other = held, random_table(1, n=30)
    document.open(Work(Sources(other), default_recipe(other)))
    gate.set()
    drain(jobs, wait)
    assert document.fit.table is other
