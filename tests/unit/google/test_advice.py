"""Errors that look like a missing permission or quota, and need other advice."""

import pytest

from tests.support import gke
from tests.support.google.errors import Refusal

pytestmark = pytest.mark.usefixtures("fast_clock")

BILLING = "open billing account"


@pytest.mark.parametrize(
    ("refusal", "kind", "advice"),
    [
        (Refusal(403, "Refused.", reason="BILLING_DISABLED"), "billing", BILLING),
        (Refusal(403, "The method requires billing to be enabled."), "billing", BILLING),
        (Refusal(403, "proj has billing disabled.", reason="accessNotConfigured", old_style=True), "billing", BILLING),
        (Refusal(403, "The billing account for this project is disabled."), "billing", BILLING),
        (Refusal(403, "Cloud Billing API has not been used in project 1 before."), "api_disabled", "Enable the API"),
        (Refusal(400, "net1 does not have available private IP space for a /14."), "ip_space", "cluster_ipv4_cidr"),
        (Refusal(403, 'Insufficient regional quota: resource "IN_USE_ADDRESSES".'), "quota", "fewer and larger"),
    ],
)
def test_a_refusal(google, refusal, kind, advice):
    google.fail("*.create", refusal)
    assert advice in gke.cluster(kind)["msg"]


def test_a_range_that_fills_up_is_no_quota(google):
    google.container.fail_operation("CREATE_CLUSTER", "ip_space")
    message = gke.cluster("ip_space")["msg"]
    assert "larger cluster_ipv4_cidr" in message and "Quotas" not in message
