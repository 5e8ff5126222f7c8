mock_provider "google" {}

variables {
  project        = "acme"
  region         = "us-central1"
  name           = "etl"
  bellows_policy = "etl"
}

run "is_ready_for_bellows" {
  variables {
    graceful_decommission_timeout = "90m"
    properties                    = { "spark:spark.task.maxFailures" = "20" }
    secondary_worker_config       = { num_instances = 3 }
  }

  assert {
    condition     = google_dataproc_cluster.this.graceful_decommission_timeout == "5400s"
    error_message = "The timeout must be passed on in seconds."
  }

  assert {
    condition     = google_dataproc_cluster.this.labels["bellows-policy"] == "etl" && length(google_monitoring_alert_policy.backlog) == 1
    error_message = "Naming a policy must set the label and create the alert."
  }

  assert {
    condition     = [for key in ["spark:spark.task.maxFailures", "yarn:yarn.resourcemanager.am.max-attempts"] : google_dataproc_cluster.this.cluster_config[0].software_config[0].override_properties[key]] == ["20", "10"]
    error_message = "The retry properties must be set, and the caller's must win."
  }
}

run "terraform_owns_the_primary_count_only" {
  command = plan

  variables {
    worker_config           = { num_instances = 5 }
    secondary_worker_config = { num_instances = 9 }
  }

  assert {
    condition     = google_dataproc_cluster.this.cluster_config[0].worker_config[0].num_instances == 5 && google_dataproc_cluster.this.cluster_config[0].preemptible_worker_config[0].num_instances == 3
    error_message = "An apply would undo the autoscaler."
  }
}

run "refuses_bad_variables" {
  command = plan

  variables {
    graceful_decommission_timeout = "25h"
    worker_config                 = { num_instances = 1 }
    secondary_worker_config       = { preemptibility = "CHEAP" }
    bellows_mode                  = "opt-in"
  }

  expect_failures = [var.graceful_decommission_timeout, var.worker_config, var.secondary_worker_config, var.bellows_mode]
}

run "opens_yarn_and_trino_to_the_functions" {
  variables {
    gce_cluster_config = { tags = ["etl"] }
    bellows_access     = { network = "default", source_ranges = ["10.8.0.0/28"], trino_port = 8060 }
  }

  assert {
    condition     = one(google_compute_firewall.bellows[0].allow).ports == tolist(["8088", "8060"]) && google_compute_firewall.bellows[0].target_tags == toset(["etl"])
    error_message = "Both ports must be open, on this cluster's machines only."
  }
}
