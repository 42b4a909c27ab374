"""artifact_repository and image_build against the stand-in."""

import base64
import json
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.modules import artifact_repository, image_build

from tests.support import playbook
from tests.support.google import errors
from tests.support.modules import call
from tests.support.playbook import run_tasks

pytestmark = pytest.mark.usefixtures("fast_clock")

HOST = "us-central1-docker.pkg.dev"
IMAGE = f"{HOST}/proj/repo1/img"


def repository(**options):
    return call(artifact_repository.MODULE, **{"name": "repo1", "location": "us-central1"} | options)


@pytest.fixture
def src(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/Dockerfile").write_text("FROM scratch\n")
    return tmp_path / "src"


@pytest.fixture
def build(google, src):
    repository()
    google.cloudbuild.seconds = 90
    google.requests.clear()
    return lambda **options: call(image_build.MODULE, **{"src": str(src), "image": IMAGE} | options)


def sources(google):
    return [name for _, name in google.storage.objects if name.startswith("source/")]


def test_a_repository_from_creation_to_deletion(google):
    assert repository(check_mode=True)["changed"]
    assert google.writes == []
    made = repository(location="us-central1-b", labels={"a": 1}, description="d", image="team/web:v1")
    assert (made["changed"], made["image"]) == (True, f"{HOST}/proj/repo1/team/web:v1")
    assert not repository()["changed"]
    updated = repository(labels={"b": True}, diff=True)
    assert updated["diff"]["before"]["labels"] == {"a": "1"}
    [found] = google.artifactregistry.repositories.values()
    assert (found["labels"], found["description"]) == ({"a": "1", "b": "true"}, "d")
    assert repository(state="absent", check_mode=True)["changed"]
    assert [repository(state="absent")["changed"] for _ in range(2)] == [True, False]
    assert google.artifactregistry.repositories == {}


def test_lost_replies_change_nothing(google):
    google.lose_reply("*.repositories.create")
    google.lose_reply("*.repositories.delete")
    assert repository()["changed"]
    assert len(google.artifactregistry.repositories) == 1
    assert repository(state="absent")["changed"]
    assert google.artifactregistry.repositories == {}


def test_a_failed_operation_and_another_format_are_errors(google):
    google.artifactregistry.next_error = {"code": 8, "message": "Too many repositories"}
    assert repository()["error_kind"] == "quota"
    repository()
    [found] = google.artifactregistry.repositories.values()
    found["format"] = "MAVEN"
    assert "MAVEN" in repository(state="absent")["msg"]
    assert google.artifactregistry.repositories


def test_a_project_with_a_domain(google, src):
    google.project = project = "google.com:proj"
    image = repository(project=project, image="a/b")["image"]
    assert image == f"{HOST}/google.com/proj/repo1/a/b"
    built = [call(image_build.MODULE, project=project, src=str(src), image=image) for _ in range(2)]
    assert [each["changed"] for each in built] == [True, False], built
    assert list(google.storage.buckets) == ["elgoog_com_proj_cloudbuild"]


def test_docker_login_keeps_the_rest_and_tells_nobody(google, tmp_path):
    file = tmp_path / "config.json"
    theirs = {"auths": {"ghcr.io": {"auth": "eA=="}}, "credsStore": "desktop", "psFormat": "ü"}
    file.write_text(json.dumps(theirs, ensure_ascii=False), encoding="utf-8-sig")
    login = {"docker_login": True, "docker_config": str(tmp_path)}
    repository()
    assert repository(check_mode=True, **login)["changed"]
    results = [repository(diff=True, **login) for _ in range(2)]
    assert [each["changed"] for each in results] == [True, False]
    config = json.loads(file.read_text())
    user, _, token = base64.b64decode(config["auths"].pop(HOST)["auth"]).decode().partition(":")
    assert (user, token) == ("oauth2accesstoken", list(google.tokens.expiry)[-1])
    assert config == theirs | {"credHelpers": {HOST: ""}}
    assert file.stat().st_mode & 0o777 == 0o600
    assert token not in str(results)


@pytest.mark.parametrize("content", ["{broken", "[]", json.dumps({"credHelpers": {HOST: "gcloud"}})])
def test_docker_login_leaves_a_damaged_file_and_a_helper_alone(google, tmp_path, content):
    (tmp_path / "config.json").write_text(content)
    result = repository(docker_login=True, docker_config=str(tmp_path))
    assert (tmp_path / "config.json").read_text() == content
    assert ("gcloud" in content) == (not result.get("failed")) == bool(google.writes)


def test_only_a_new_source_is_built(google, build, src):
    assert build(check_mode=True)["changed"]
    assert google.writes == []
    first = build()
    assert (first["built"], first["reference"]) == (True, f"{IMAGE}@{first['digest']}")
    assert sources(google) == []
    (src / "Dockerfile").touch()
    google.requests.clear()
    assert [build()[key] for key in ("changed", "digest")] == [False, first["digest"]]
    assert google.writes == []

    others = [build(build_args={"A": "$HOME"})["digest"]]
    assert "A=$$HOME" in google.calls("*.builds.create")[0].body["steps"][0]["args"]
    (src / "app").write_text("2")
    others += [build()["digest"], build(force=True)["digest"]]
    assert len({first["digest"], *others}) == len(google.cloudbuild.builds) == 4

    (src / "app").unlink()
    assert build(check_mode=True)["changed"]
    back = build(diff=True)
    assert (back["changed"], back["built"], back["digest"]) == (True, False, first["digest"])
    assert back["diff"]["before"] == {f"{IMAGE}:latest": others[-1]}
    assert [build(image=f"{IMAGE}:v2")[key] for key in ("changed", "built")] == [True, False]
    tags = {key[2]: digest for key, digest in google.artifactregistry.tags.items()}
    assert tags["latest"] == tags["v2"] == first["digest"]


@pytest.mark.parametrize("method", ["storage.buckets.insert", "storage.objects.insert", "*.builds.create", "*.get"])
@pytest.mark.parametrize("trouble", ["lost", "503 after", "429"])
def test_trouble_builds_once(google, build, method, trouble):
    refusal = {"lost": None, "503 after": errors.UNAVAILABLE, "429": errors.TOO_MANY_OPERATIONS}[trouble]
    google.fail(method, refusal, times=2, after=trouble != "429")
    assert build()["digest"]
    assert (len(google.cloudbuild.builds), sources(google)) == (1, [])


def test_a_build_under_way_is_picked_up(google, build):
    started = build(wait=False)
    assert (started["changed"], started["digest"]) == (True, None)
    late = build(timeout=10)
    assert (late["error_kind"], late["build_id"]) == ("timeout", started["build_id"])
    done = build()
    assert build(src="")["error_kind"] == "invalid"
    by_id = call(image_build.MODULE, image=IMAGE, build_id=started["build_id"])
    assert (by_id["changed"], by_id["digest"]) == (False, done["digest"])
    assert (len(google.cloudbuild.builds), sources(google)) == (1, [])
    assert "is not one of" in call(image_build.MODULE, image=f"{IMAGE}2", build_id=started["build_id"])["msg"]


def test_a_failed_build_quotes_its_log(google, build, src):
    (src / "Broken").write_text("# a line\n" * 5000 + "RUN false\n")
    result = build(dockerfile="./Broken")
    assert result["failed"]
    assert result["log"][-2:] == ["Step 5001 : RUN false", "The command '/bin/sh -c false' returned a non-zero code: 1"]
    assert len(result["log"]) == 40
    assert all(text in result["msg"] for text in (result["log"][-1], result["log_url"], "Build step failure"))
    assert sources(google) == []
    google.fail("storage.objects.get", errors.PERMISSION)
    assert "Its log cannot be read: Permission denied" in build(dockerfile="Broken")["msg"]


def test_a_refused_build_leaves_no_source(google, build):
    google.fail("*.builds.create", errors.API_DISABLED)
    assert build()["error_kind"] == "api_disabled"
    assert sources(google) == []


def test_a_bucket_of_a_stranger_gets_no_source(google, build):
    google.storage.foreign.add("proj_cloudbuild")
    assert "belongs to another project" in build()["msg"]
    assert google.storage.objects == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": "docker.io/me/web"}, "must be in Artifact Registry"),
        ({"image": f"{HOST}/proj/repo1/Web"}, "must be in Artifact Registry"),
        ({"image": f"{HOST}/proj/other/web"}, "There is no repository"),
        ({"dockerfile": "../src/Dockerfile"}, "would not be uploaded"),
        ({"bucket": "gs://mine"}, "without gs://"),
        ({"build_args": {"A=B": "c"}}, "cannot have a variable"),
    ],
)
def test_wrong_options_change_nothing(google, build, options, message):
    assert message in build(**options)["msg"]
    assert google.writes == []


def test_in_a_playbook_and_as_a_module(google, src, tmp_path):
    tasks = """
vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
tasks:
  - scalebench.kube.artifact_repository: {name: repo1, location: us-central1, image: img}
    register: repository
  - scalebench.kube.image_build: {src: src, image: "{{ repository.image }}"}
    async: 60
    poll: 1
  - scalebench.kube.image_build: {src: src, image: "{{ repository.image }}"}
"""
    code, output = run_tasks(tasks, cwd=tmp_path)
    assert (code, "changed=2" in output) == (0, True), output


def test_the_requests_are_those_of_gcloud(google, src):
    """Every deliberate difference is made here to gcloud's request before the two are compared."""
    file = Path(__file__).parents[5] / "shared/gcloud/requests.json"
    if not file.exists():
        pytest.skip("The recording of gcloud's requests is not here.")
    cases = {each["case"]: each["requests"] for each in json.loads(file.read_text())}
    theirs = [*cases["repository_create"], *cases["build_submit"], *cases["repository_delete"]]
    create, _, upload, submit, _ = theirs
    members = upload["body"]["_tar_members"]
    for name in {*members, "ignored"} - {"Dockerfile"}:
        (src / name).write_text("big.txt\n")
    (src / ".gitignore").write_text("ignored\n")
    repository()
    call(image_build.MODULE, src=str(src), image=IMAGE)
    repository(state="absent")

    [(build_id, uploaded)] = google.cloudbuild.sources.items()
    assert sorted(uploaded) == members
    ours = [each for each in google.writes if each.method_id != "storage.objects.delete"]  # We delete the source.
    del create["body"]["mode"]  # Which gcloud gives as unspecified.
    upload["body"] = None  # The archive goes by itself, not as a part.
    sent = google.cloudbuild.builds[build_id]
    images = [f"{IMAGE}:latest", sent["images"][1]]  # A second tag remembers the source.
    submit["body"]["steps"][0]["args"][-2:-1] = [images[0], "-t", images[1]]
    submit["body"]["source"]["storageSource"]["object"] = ours[2].query["name"]
    # A tag finds the build after a lost reply, and the log goes where the caller can read it.
    submit["body"] |= {"images": images, "tags": sent["tags"], "logsBucket": "gs://proj_cloudbuild/logs"}
    assert [(each.verb, each.path, each.body) for each in ours] == [
        (each["method"], each["path"].partition("?")[0], each["body"]) for each in theirs
    ]
    assert [each.query for each in ours[:2]] == [{"repositoryId": "repo1"}, {"project": "proj"}]


def test_a_run_neither_takes_over_nor_deletes_a_repository_that_was_there(google, tmp_path):
    assert call(artifact_repository.MODULE, name="scalebench-r1", location="us-central1")["existed"] is False
    before = json.dumps(google.artifactregistry.repositories)
    settings = {"provider": "gke", "location": "us-central1-a", "run_id": "r1", "build_image": True}
    variables = {f"hpa_bench_{name}": value for name, value in settings.items()}
    code, output = playbook.run(playbook.ROOT / "hpa_bench.yml", cwd=tmp_path, variables=variables)
    assert (code, "a run uses only what it created" in output) == (2, True), output
    assert json.dumps(google.artifactregistry.repositories) == before
