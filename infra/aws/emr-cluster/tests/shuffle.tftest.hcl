mock_provider "aws" {}

variables {
  name                  = "etl"
  release_label         = "emr-7.10.0"
  service_role          = "role"
  ec2_attributes        = { instance_profile = "profile" }
  master_instance_group = { instance_type = "m5.xlarge" }
  configurations_json   = "[{\"Classification\":\"spark-defaults\",\"Properties\":{\"spark.executor.cores\":\"4\"}},{\"Classification\":\"hive-site\",\"Properties\":{}}]"
}

run "an_upgrade_leaves_the_configuration_as_it_was" {
  command = plan

  assert {
    condition     = jsonencode(slice(local.configurations, 0, 2)) == var.configurations_json && length(local.configurations[2].Properties) == 1 && length(aws_vpc_security_group_ingress_rule.bellows) == 0
    error_message = "Without the new variables nothing may change, or Terraform would replace the cluster."
  }
}

run "a_drain_waits_for_shuffle_data_and_spark_avoids_the_node_as_long" {
  command = plan

  variables {
    drain_waits_for           = "shuffle"
    yarn_decommission_timeout = "4h"
    bellows_access            = { function_security_group = "sg-f", master_security_group = "sg-m", worker_security_group = "sg-w", trino_port = 8889 }
  }

  assert {
    condition     = local.merged["yarn-site"]["${local.watcher}.wait-for-shuffle-data"] == "true" && local.merged["spark-defaults"]["spark.blacklist.decommissioning.timeout"] == "14400s" && local.merged["spark-defaults"]["spark.executor.cores"] == "4" && length(local.configurations) == 3
    error_message = "The drain's settings must be merged with the caller's own."
  }

  assert {
    condition     = toset([for rule in aws_vpc_security_group_ingress_rule.bellows : "${rule.security_group_id}:${rule.from_port}"]) == toset(["sg-m:8088", "sg-m:20888", "sg-m:8889", "sg-w:8889"])
    error_message = "The ports of YARN, its proxy and Trino must be open to the function."
  }
}

run "refuses_a_release_that_cannot_wait_for_shuffle_data" {
  command = plan

  variables {
    release_label   = "emr-7.3.0"
    drain_waits_for = "shuffle"
  }

  expect_failures = [aws_emr_cluster.this]
}

run "a_secured_cluster_of_a_named_release_line_opens_the_tls_port" {
  command = plan

  variables {
    release_label          = "emr-spark-8.0.0"
    security_configuration = "encrypted"
    bellows_access         = { function_security_group = "sg-f", master_security_group = "sg-m" }
  }

  assert {
    condition     = contains(output.open_ports, 8090) && local.release == 8000
    error_message = "The release must be understood, and YARN's TLS port open."
  }
}
