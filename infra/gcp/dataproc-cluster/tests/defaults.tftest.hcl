mock_provider "google" {}

variables {
  project = "acme"
  region  = "us-central1"
  name    = "etl"
}

run "a_new_cluster_is_private_and_drains_for_a_day" {
  command = plan

  assert {
    condition     = google_dataproc_cluster.this.cluster_config[0].gce_cluster_config[0].internal_ip_only && google_dataproc_cluster.this.graceful_decommission_timeout == "86400s"
    error_message = "The defaults must be the safe ones."
  }
}

run "a_cluster_was_made_with_public_addresses" {
  variables {
    gce_cluster_config = { internal_ip_only = false }
  }
}

run "the_new_default_does_not_replace_it" {
  command = plan

  assert {
    condition     = !google_dataproc_cluster.this.cluster_config[0].gce_cluster_config[0].internal_ip_only
    error_message = "A change of internal_ip_only would replace the cluster."
  }
}

run "scripts_idle_deletion_and_a_native_policy_are_passed_on" {
  command = plan

  variables {
    initialization_action  = [{ script = "gs://scripts/setup.sh" }]
    idle_delete_ttl        = "3600s"
    autoscaling_policy_uri = "projects/acme/locations/us-central1/autoscalingPolicies/etl"
  }

  assert {
    condition     = alltrue([for block in ["initialization_action", "lifecycle_config", "autoscaling_config"] : length(google_dataproc_cluster.this.cluster_config[0][block]) == 1])
    error_message = "A block is missing."
  }
}
