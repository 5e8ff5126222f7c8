mock_provider "aws" {}

variables {
  name                  = "etl"
  release_label         = "emr-7.5.0"
  service_role          = "service"
  ec2_attributes        = { instance_profile = "profile" }
  master_instance_group = { instance_type = "m5.xlarge" }
}

run "a_single_object_where_a_list_belongs" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    core_instance_group = { instance_type = "m5.xlarge", ebs_config = { size = 64, type = "gp3" } }
  }

  assert {
    condition     = strcontains(one(local.problems), "must be a list")
    error_message = "The refusal must name its cause."
  }
}

run "a_misspelt_ebs_config" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    core_instance_group = { instance_type = "m5.xlarge", ebs_configs = [{ size = 64, type = "gp3" }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "unknown key")
    error_message = "The refusal must name its cause."
  }
}

run "a_misspelt_key_in_a_volume" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", ebs_config = [{ size = 64, type = "gp3", volume_per_instance = 4 }] }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "volume_per_instance")
    error_message = "The refusal must name its cause."
  }
}

run "unknown_keys_in_launch_specifications" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = {
      instance_type_configs = [{ instance_type = "m5.xlarge" }]
      launch_specifications = {
        on_demand_specification = { allocation_strategy = "lowest-price", capacity_reservation_options = {} }
        spot_specification      = [{ allocation_strategy = "capacity-optimized", timeout_action = "TERMINATE_CLUSTER", timeout_duration_minutes = 10, block_minutes = 60 }]
      }
    }
  }

  assert {
    condition     = strcontains(local.problems[0], "capacity_reservation_options") && strcontains(local.problems[1], "block_minutes")
    error_message = "The refusal must name its cause."
  }
}

run "nested_configurations_of_an_instance_type" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", configurations = [{ classification = "spark-env", properties = {}, configurations = [] }] }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "configurations[0] has the unknown key")
    error_message = "The refusal must name its cause."
  }
}

run "a_volume_without_a_size" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    core_instance_group = { instance_type = "m5.xlarge", ebs_config = [{ size = 0, type = "gp3" }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "size above zero")
    error_message = "The refusal must name its cause."
  }
}

run "identical_volumes" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    core_instance_group = { instance_type = "m5.xlarge", ebs_config = [{ size = 64, type = "gp3" }, { size = "64", type = "gp3", volumes_per_instance = 1 }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "repeats a volume")
    error_message = "The refusal must name its cause."
  }
}

run "several_volumes_on_a_fleet" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", ebs_config = [{ size = 64, type = "gp3" }, { size = 32, type = "gp2" }] }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "sends none")
    error_message = "The refusal must name its cause."
  }
}

run "throughput_on_a_fleet" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", ebs_config = [{ size = 64, type = "gp3", throughput = 250 }] }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "sets throughput")
    error_message = "The refusal must name its cause."
  }
}

run "throughput_on_a_task_group" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    task_instance_groups = { a = { instance_type = "m5.xlarge", ebs_config = [{ size = 64, type = "gp3", throughput = 250 }] } }
  }

  assert {
    condition     = strcontains(one(local.problems), "sets throughput")
    error_message = "The refusal must name its cause."
  }
}

run "both_forms_of_bid" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", bid_price = "1", bid_price_as_percentage_of_on_demand_price = 50 }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "both forms")
    error_message = "The refusal must name its cause."
  }
}

run "an_instance_type_twice" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge", weighted_capacity = 1 }, { instance_type = "m5.xlarge", weighted_capacity = 1 }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "twice")
    error_message = "The refusal must name its cause."
  }
}

run "a_fleet_without_types" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
    master_instance_fleet = { instance_type_configs = [] }
  }

  assert {
    condition     = strcontains(one(local.problems), "at least one entry")
    error_message = "The refusal must name its cause."
  }
}

run "groups_mixed_with_fleets" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    task_instance_fleet = { instance_type_configs = [{ instance_type = "m5.xlarge" }] }
  }

  assert {
    condition     = strcontains(one(local.problems), "never both")
    error_message = "The refusal must name its cause."
  }
}

run "no_master" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    master_instance_group = null
  }

  assert {
    condition     = strcontains(one(local.problems), "needs a master")
    error_message = "The refusal must name its cause."
  }
}

run "two_autoscalers" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    bellows_policy      = "etl"
    autoscaling_role    = "scaling"
    core_instance_group = { instance_type = "m5.xlarge", autoscaling_policy = "{}" }
  }

  assert {
    condition     = strcontains(one(local.problems), "only observe")
    error_message = "The refusal must name its cause."
  }
}

run "a_native_policy_without_its_role" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    core_instance_group = { instance_type = "m5.xlarge", autoscaling_policy = "{}" }
  }

  assert {
    condition     = strcontains(one(local.problems), "needs an autoscaling_role")
    error_message = "The refusal must name its cause."
  }
}

run "configurations_given_twice" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    configurations      = "[]"
    configurations_json = "[]"
  }

  assert {
    condition     = strcontains(one(local.problems), "not both")
    error_message = "The refusal must name its cause."
  }
}

run "yarn_settings_that_cannot_be_merged" {
  command         = plan
  expect_failures = [aws_emr_cluster.this]

  variables {
    configurations = "settings.json"
  }

  assert {
    condition     = strcontains(one(local.problems), "cannot add")
    error_message = "The refusal must name its cause."
  }
}

run "bad_variables" {
  command         = plan
  expect_failures = [var.release_label, var.bellows_mode, var.yarn_decommission_timeout, var.configurations_json, var.scale_down_behavior]

  variables {
    release_label             = "7.5.0"
    bellows_policy            = "etl"
    bellows_mode              = "opt-in"
    yarn_decommission_timeout = "-1"
    configurations_json       = "{}"
    scale_down_behavior       = "TERMINATE_AT_INSTANCE_HOUR"
  }
}
