import json
from types import SimpleNamespace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.evidence import log_tail
from ansible_collections.scalebench.kube.plugins.module_utils._kube.text import parse_answer

NOISY = ["\x1b[1;31mred\x1b[0m", "\x1b]0;title\x07red", "\x1bcred\x08", "\x9b2Jred", "\u202ered", "red\x1b"]


def test_a_log_has_no_escapes():
    log = "\n".join([*NOISY, "10%\r\x1b[Kdone\té"]).encode()
    client = SimpleNamespace(send=lambda *args, **options: SimpleNamespace(data=log))
    status = {"containerStatuses": [{"name": "c", "state": {"running": {}}}]}
    pod = {"metadata": {"namespace": "n", "name": "p"}, "status": status}
    assert log_tail(client, pod) == ["red"] * len(NOISY) + ["done\té"]


@pytest.mark.parametrize("text", NOISY)
@pytest.mark.parametrize("wrap", [lambda o: o, lambda o: {"items": [o]}, lambda o: {"object": o}])
def test_what_the_cluster_reports_is_cleaned_and_data_is_not(text, wrap):
    def obj(reported):
        return wrap({"data": {"message": text}, "message": reported, "status": {"all": [{"message": reported}]}})

    assert parse_answer(json.dumps(obj(text), ensure_ascii=False).encode()) == obj("red")
