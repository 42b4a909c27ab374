"""Which project a request names for quota, and what "API not enabled" then tells the teardown."""

import json
from math import inf

import pytest
from ansible_collections.scalebench.kube.plugins.modules import gke_teardown
from google.oauth2 import credentials as user_credentials

from tests.support import gke
from tests.support.google import errors
from tests.support.google.gke_defaults import PROJECT_NUMBER
from tests.support.google.tokens import REFRESH_TOKEN
from tests.support.modules import call

pytestmark = pytest.mark.usefixtures("fast_clock")


@pytest.fixture
def log_in(google, tmp_path, monkeypatch):
    """Writes a user's Application Default Credentials."""
    # google-auth ignores the token_uri of a user's file, and would ask Google.
    monkeypatch.setattr(user_credentials, "_GOOGLE_OAUTH2_TOKEN_ENDPOINT", google.key["token_uri"])
    monkeypatch.delenv("GOOGLE_CLOUD_QUOTA_PROJECT", raising=False)

    def log_in(**more):
        login = {"type": "authorized_user", "client_id": "i", "client_secret": "s", "refresh_token": REFRESH_TOKEN}
        assert user_credentials.Credentials.from_authorized_user_info(login).token_uri == google.key["token_uri"]
        google.key_file.write_text(json.dumps(login | more))
        monkeypatch.setenv("GCP_AUTH_KIND", "application")
        monkeypatch.setenv("PATH", str(tmp_path))  # Or google-auth would run an installed gcloud.

    return log_in


def named(google):
    return [each.headers.get("x-goog-user-project") for each in google.calls("container.*")]


def teardown(**options):
    return call(gke_teardown.MODULE, location=gke.ZONE, owner="ann", **options)


@pytest.mark.parametrize("carried", [{}, {"quota_project_id": "earlier"}])
def test_a_users_login_names_the_tasks_project(google, log_in, carried):
    log_in(**carried)
    gke.cluster()
    assert set(named(google)) == {"proj"}


def test_a_token_names_it_and_a_service_account_names_none(google):
    gke.info(access_token=google.tokens.issue())
    gke.info()
    assert (named(google)[0], named(google)[-1]) == ("proj", None)


def test_the_variable_names_another(google, log_in, monkeypatch):
    log_in(quota_project_id="earlier")
    monkeypatch.setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "central")
    gke.info()
    assert set(named(google)) == {"central"}


def test_a_user_who_may_not_name_the_project_keeps_the_logins(google, log_in):
    log_in(quota_project_id="earlier")
    google.fail("container.*", errors.QUOTA_PROJECT_DENIED)
    gke.cluster()
    first, *later = named(google)
    assert (first, set(later)) == ("proj", {"earlier"})


@pytest.mark.parametrize("user", [False, True])
def test_apis_that_are_disabled_in_our_project_hold_nothing(google, log_in, user):
    if user:
        log_in(quota_project_id="earlier")
    google.fail("*.*", errors.api_disabled(PROJECT_NUMBER), times=inf)
    result = teardown()
    assert (result.get("failed", False), result["left"], result["warnings"]) == (False, [], [])


@pytest.mark.parametrize("consumer", ["987", "earlier"])
def test_an_api_that_is_disabled_in_another_project_fails_the_teardown(google, log_in, consumer):
    log_in(quota_project_id="earlier")
    google.fail("container.*", errors.QUOTA_PROJECT_DENIED)
    google.fail("*.*", errors.api_disabled(consumer), times=inf)
    result = teardown()
    assert [each.partition(":")[0] for each in result["left"]] == ["any clusters", "any disks", "any repositories"]
    assert result["error_kind"] == "api_disabled"
    assert "quota project earlier" in result["msg"] and "serviceUsageConsumer" in result["msg"]


def test_a_disabled_api_of_an_unknown_project_is_never_passed_over_in_silence(google):
    foreign = google.key | {"client_email": "ci@tools.iam.gserviceaccount.com"}
    google.fail("*.*", errors.api_disabled("987"), times=inf)
    result = teardown(service_account_contents=foreign)
    assert [each.partition(":")[0] for each in result["left"]] == ["any clusters"]
    warned = [each.partition(".")[0] for each in result["warnings"]]
    assert warned == ["Could not look for disks", "Could not look for repositories"]
