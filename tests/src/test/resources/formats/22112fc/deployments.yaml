"deployments":
- "cloud": "emr"
  "mode": "live"
  "name": "bellows-123456789012-us-east-1"
  "policies": "s3://bucket/policies"
  "profile": null
  "region": "us-east-1"
  "state": "dynamodb://state"
