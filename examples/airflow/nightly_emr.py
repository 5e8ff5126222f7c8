"""A nightly EMR cluster that Bellows and EMR managed scaling take turns to scale.

After two weeks, `bellows assess nightly --measured` says which of the two did better.
"""

import json
from datetime import UTC, datetime
from typing import Any

import boto3
from airflow.sdk import dag, get_current_context, task

JOB = "nightly"
POLICY = "etl"
FUNCTION = "bellows:current"
LIMITS = {"UnitType": "Instances", "MinimumCapacityUnits": 2, "MaximumCapacityUnits": 102}
GROUPS = [
    {"InstanceRole": "MASTER", "InstanceType": "m6g.xlarge", "InstanceCount": 1},
    {"InstanceRole": "CORE", "InstanceType": "m6g.2xlarge", "InstanceCount": 2},
    {"InstanceRole": "TASK", "InstanceType": "m6g.2xlarge", "InstanceCount": 1, "Market": "SPOT"},
]


def night() -> datetime:
    run = get_current_context()["dag_run"]
    return run.logical_date or run.run_after


def bellows_turn() -> bool:
    """A week has an odd number of days, so each scaler meets every weekday within two weeks."""
    return night().toordinal() % 2 == 0


@task
def create_cluster() -> str:
    tags = {"bellows-job": JOB}
    scaler: dict[str, Any] = {}
    if bellows_turn():
        tags |= {"bellows-policy": POLICY, "bellows-warm": "10-30m"}
    else:
        scaler["ManagedScalingPolicy"] = {"ComputeLimits": LIMITS}
    created = boto3.client("emr").run_job_flow(
        Name=f"{JOB}-{night():%Y-%m-%d}",
        ReleaseLabel="emr-7.5.0",
        Applications=[{"Name": "Spark"}],
        Instances={"InstanceGroups": GROUPS, "KeepJobFlowAliveWhenNoSteps": True},
        ServiceRole="EMR_DefaultRole",
        JobFlowRole="EMR_EC2_DefaultRole",
        Tags=[{"Key": key, "Value": value} for key, value in tags.items()],
        **scaler,
    )
    return str(created["JobFlowId"])


@task
def run_step(cluster: str, script: str) -> None:
    emr = boto3.client("emr")
    step = {"Name": script, "HadoopJarStep": {"Jar": "command-runner.jar", "Args": ["spark-submit", script]}}
    added = emr.add_job_flow_steps(JobFlowId=cluster, Steps=[step])
    emr.get_waiter("step_complete").wait(
        ClusterId=cluster, StepId=added["StepIds"][0], WaiterConfig={"MaxAttempts": 1000}
    )


@task
def warm(cluster: str) -> None:
    """Orders the nodes for the large step. The task fails if Bellows can never deliver them."""
    if not bellows_turn():
        return
    floor = {"min": 60, "for": "45m", "by": "airflow", "reason": f"the large step of {JOB}"}
    answer = boto3.client("lambda").invoke(
        FunctionName=FUNCTION, Payload=json.dumps({"cluster": f"emr:{cluster}", "dryRun": False, "warm": floor})
    )
    if "FunctionError" in answer:
        raise RuntimeError(answer["Payload"].read().decode())


@task
def delete_cluster(cluster: str) -> None:
    boto3.client("emr").terminate_job_flows(JobFlowIds=[cluster])


@dag(schedule="0 1 * * *", start_date=datetime(2026, 1, 1, tzinfo=UTC))
def nightly_emr() -> None:
    # Airflow passes the result of the task, where a type checker sees only a reference to it.
    cluster: Any = create_cluster()
    (
        run_step.override(task_id="prepare")(cluster, "s3://acme-jobs/prepare.py")
        >> warm(cluster)
        >> run_step.override(task_id="aggregate")(cluster, "s3://acme-jobs/aggregate.py")
        >> delete_cluster(cluster).as_teardown()
    )


nightly_emr()
