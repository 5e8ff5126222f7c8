mock_provider "aws" {
  source = "../../mocks/aws"
}

run "applies_in_shadow_mode" {
  variables {
    subnet_id = "subnet-1"
    jar_path  = "versions.tf" # any file will do for a mock
  }

  assert {
    condition     = module.cluster.open_ports == tolist([8088, 20888])
    error_message = "The function must be able to reach YARN and Spark."
  }

  assert {
    condition     = output.cli_settings.BELLOWS_MODE == "shadow" && module.cluster.cluster.tags["bellows-policy"] == "etl" && module.cluster.task_instance_fleet_id != null
    error_message = "The example must give a tagged cluster with task capacity, under a shadow deployment."
  }
}
