"""A nightly Dataproc cluster that Bellows and Dataproc's autoscaler take turns to scale.

After two weeks, `bellows assess nightly --measured` says which of the two did better.
"""

import os
import time
from datetime import UTC, datetime
from typing import Any

import google.auth
from airflow.sdk import dag, get_current_context, task
from google.auth.transport.requests import AuthorizedSession
from google.oauth2.id_token import fetch_id_token_credentials

JOB = "nightly"
POLICY = "etl"
PROJECT = os.environ.get("GOOGLE_CLOUD_PROJECT", "acme")
REGION = os.environ.get("GOOGLE_CLOUD_REGION", "us-central1")
HERE = f"projects/{PROJECT}/regions/{REGION}"


def call(method: str, service: str, path: str, body: Any = None) -> Any:
    credentials, _ = google.auth.default(["https://www.googleapis.com/auth/cloud-platform"])
    endpoint = os.environ.get("BELLOWS_GCP_ENDPOINT", f"https://{service}.googleapis.com")
    answer = AuthorizedSession(credentials).request(method, f"{endpoint}/v1/{path}", json=body)
    answer.raise_for_status()
    return answer.json()


def finish(operation: Any) -> None:
    while not operation.get("done"):
        time.sleep(15)
        operation = call("GET", "dataproc", operation["name"])
    if "error" in operation:
        raise RuntimeError(operation["error"])


def night() -> datetime:
    run = get_current_context()["dag_run"]
    return run.logical_date or run.run_after


def bellows_turn() -> bool:
    """A week has an odd number of days, so each scaler meets every weekday within two weeks."""
    return night().toordinal() % 2 == 0


@task
def create_cluster() -> str:
    name = f"{JOB}-{night():%Y%m%d}"
    labels = {"bellows-job": JOB}
    config: dict[str, Any] = {"workerConfig": {"numInstances": 2}}
    if bellows_turn():
        labels |= {"bellows-policy": POLICY, "bellows-warm": "10-30m"}
    else:
        config["autoscalingConfig"] = {"policyUri": f"{HERE}/autoscalingPolicies/{POLICY}"}
    finish(call("POST", "dataproc", f"{HERE}/clusters", {"clusterName": name, "labels": labels, "config": config}))
    return name


@task
def run_job(cluster: str, script: str) -> None:
    job = {"placement": {"clusterName": cluster}, "pysparkJob": {"mainPythonFileUri": script}}
    finish(call("POST", "dataproc", f"{HERE}/jobs:submitAsOperation", {"job": job}))


@task
def warm(cluster: str) -> None:
    """Orders the nodes for the large job. The manual function answers with an error if Bellows can never deliver them."""
    if not bellows_turn():
        return
    floor = {"min": 60, "for": "45m", "by": "airflow", "reason": f"the large job of {JOB}"}
    request: Any = {"cluster": f"dataproc:{PROJECT}/{REGION}/{cluster}", "dryRun": False, "warm": floor}
    url = os.environ["BELLOWS_MANUAL_URL"]
    answer = AuthorizedSession(fetch_id_token_credentials(url)).post(url, json=request)
    if not answer.ok:
        raise RuntimeError(answer.text)


@task
def delete_cluster(cluster: str) -> None:
    finish(call("DELETE", "dataproc", f"{HERE}/clusters/{cluster}"))


@dag(schedule="0 1 * * *", start_date=datetime(2026, 1, 1, tzinfo=UTC))
def nightly_dataproc() -> None:
    # Airflow passes the result of the task, where a type checker sees only a reference to it.
    cluster: Any = create_cluster()
    (
        run_job.override(task_id="prepare")(cluster, "gs://acme-jobs/prepare.py")
        >> warm(cluster)
        >> run_job.override(task_id="aggregate")(cluster, "gs://acme-jobs/aggregate.py")
        >> delete_cluster(cluster).as_teardown()
    )


nightly_dataproc()
