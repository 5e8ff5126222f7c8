mock_provider "aws" {
  source = "../../mocks/aws"
}

run "has_the_access_rule" {
  variables {
    network  = { vpc_id = "vpc-1", subnet_id = "subnet-1" }
    jar_path = "versions.tf" # any file will do for a mock
  }

  assert {
    condition     = strcontains(aws_s3_object.allow_drains.content, "system_information") && endswith(module.cluster.cluster.bootstrap_action[0].path, "allow-drains.sh") && strcontains(module.cluster.cluster.configurations_json, "/etc/bellows/access-control.properties")
    error_message = "Every node must get the rule that allows a drain, and Trino must read it."
  }
}
