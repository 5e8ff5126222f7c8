mock_provider "google" {
  source = "../../mocks/google"
}

variables {
  project  = "acme"
  region   = "us-central1"
  zip_path = "versions.tf" # any file will do for a mock
  policies = { etl = "{max: 9, demand: balanced}" }
}

run "shadow_is_the_default_and_may_not_resize" {
  assert {
    condition     = google_cloudfunctions2_function.this["events"].service_config[0].environment_variables.BELLOWS_MODE == "shadow" && length(setintersection(google_project_iam_custom_role.this.permissions, ["dataproc.clusters.update", "dataproc.operations.cancel"])) == 0
    error_message = "A shadow deployment must have no permission to resize."
  }

  assert {
    condition     = length(google_cloud_run_service_iam_member.manual) == 0 && length(google_cloudfunctions2_function.this["manual"].event_trigger) == 0
    error_message = "No one may call the manual function unless named."
  }

  assert {
    condition     = google_cloudfunctions2_function.this["events"].event_trigger[0].retry_policy == "RETRY_POLICY_RETRY" && [for name, bucket in google_storage_bucket.this : name if length(bucket.lifecycle_rule) > 0] == ["state"]
    error_message = "Passing faults must be retried, and only state may expire."
  }
}

run "live_has_a_tick_for_each_region_and_alerts_that_reach_someone" {
  variables {
    mode                  = "live"
    cluster_regions       = ["us-east1", "europe-west1"]
    notification_channels = ["projects/acme/notificationChannels/1"]
  }

  assert {
    condition     = contains(google_project_iam_custom_role.this.permissions, "dataproc.clusters.update")
    error_message = "A live deployment must be able to resize."
  }

  assert {
    condition     = [for job in google_cloud_scheduler_job.tick : jsondecode(base64decode(job.pubsub_target[0].data)).tick.region] == ["europe-west1", "us-east1"]
    error_message = "Each region needs its tick."
  }

  assert {
    condition     = alltrue([for alert in concat(values(google_monitoring_alert_policy.heartbeat), values(google_monitoring_alert_policy.trouble)) : length(alert.notification_channels) == 1]) && strcontains(google_monitoring_alert_policy.trouble["untracked"].documentation[0].content, "metric.label.cause")
    error_message = "Each alert must reach the channel, and errors must state their cause."
  }
}

run "refuses_bad_variables" {
  command = plan

  variables {
    mode     = "on"
    zip_path = "absent.zip"
    invokers = ["allUsers"]
    policies = { etl = "" }
  }

  expect_failures = [var.mode, var.zip_path, var.invokers, var.policies]
}

run "reaches_yarn_without_a_connector_and_sets_the_heap" {
  variables {
    direct_vpc        = { network = "default", subnetwork = "functions" }
    component_gateway = true
  }

  assert {
    condition     = google_cloudfunctions2_function.this["events"].service_config[0].direct_vpc_network_interface[0].subnetwork == "functions" && contains(google_project_iam_custom_role.this.permissions, "dataproc.clusters.use")
    error_message = "Direct VPC egress and the gateway's permission must be passed on."
  }

  assert {
    condition     = strcontains(google_cloudfunctions2_function.this["events"].service_config[0].environment_variables.JAVA_TOOL_OPTIONS, "MaxRAMPercentage")
    error_message = "The function must be given a heap."
  }
}

run "serves_several_projects_and_tells_a_webhook" {
  variables {
    cluster_projects      = ["acme", "acme-staging"]
    webhook_secret        = "chat-hook"
    notification_channels = ["projects/acme/notificationChannels/1"]
  }

  assert {
    condition     = keys(google_cloud_scheduler_job.tick) == ["acme-staging-us-central1", "us-central1"] && keys(google_project_iam_member.other) == ["acme-staging"] && yamldecode(output.cli_config).deployments[0].project == ["acme", "acme-staging"]
    error_message = "Each project needs a tick, the role, and a place in the configuration."
  }

  assert {
    condition     = [for secret in google_cloudfunctions2_function.this["events"].service_config[0].secret_environment_variables : secret.key] == ["BELLOWS_WEBHOOK_URL"] && google_secret_manager_secret_iam_member.this["BELLOWS_WEBHOOK_URL"].secret_id == "chat-hook"
    error_message = "The webhook's address must come from its secret."
  }

  assert {
    condition     = length(google_monitoring_alert_policy.condition["blind"].notification_channels) == 1 && contains(google_monitoring_alert_policy.condition["blind"].alert_strategy[0].notification_prompts, "CLOSED") && google_storage_bucket.this["policies"].versioning[0].enabled
    error_message = "A blind cluster must page with its recovery, and old policies must be kept."
  }
}

run "live_needs_somebody_to_alarm" {
  command = plan

  variables {
    mode = "live"
  }

  expect_failures = [var.mode]
}

run "each_project_has_a_heartbeat_and_people_get_their_rights" {
  command = plan

  variables {
    cluster_projects      = ["second"]
    operators             = ["group:on-call@example.com"]
    publishers            = ["serviceAccount:composer@example.com"]
    manual_ingress        = "ALLOW_INTERNAL_ONLY"
    build_service_account = "builder@example.com"
  }

  assert {
    condition     = length(google_monitoring_alert_policy.heartbeat) == 2 && endswith(google_monitoring_alert_policy.heartbeat["second"].conditions[0].condition_absent[0].filter, "metric.label.project = \"second\"")
    error_message = "One project could go silent unnoticed."
  }

  assert {
    condition     = length(google_project_iam_member.operator) == 2 && length(google_storage_bucket_iam_member.operator) == 2 && length(google_pubsub_topic_iam_member.publisher) == 1
    error_message = "Operators need each project and both buckets, and publishers the topic."
  }

  assert {
    condition     = google_cloudfunctions2_function.this["manual"].service_config[0].ingress_settings == "ALLOW_INTERNAL_ONLY" && endswith(google_cloudfunctions2_function.this["manual"].build_config[0].service_account, "/builder@example.com")
    error_message = "The ingress or the builder was not passed on."
  }
}
