mock_provider "aws" {
  alias  = "staging"
  source = "../../mocks/aws"

  override_data {
    target = module.staging.data.aws_caller_identity.current
    values = { account_id = "210987654321" }
  }
}

mock_provider "aws" {
  alias  = "production"
  source = "../../mocks/aws"
}

run "one_configuration_lists_both_accounts" {
  variables {
    jar_path = "versions.tf" # any file will do for a mock
  }

  assert {
    condition     = [for one in yamldecode(output.cli_config).deployments : "${one.name} ${one.profile} ${one.mode}"] == ["bellows-210987654321-us-east-1 staging live", "bellows-123456789012-us-east-1 production shadow"]
    error_message = "Each account must appear once, with its own profile and mode."
  }
}
