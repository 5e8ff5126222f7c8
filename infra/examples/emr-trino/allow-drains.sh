#!/bin/bash
# An EMR bootstrap action. It lets the user "bellows" read Trino's metrics and drain its workers.
# A rules file denies what it does not mention, so the other rules keep everyone else's rights. They need Trino 431.
# If you have access rules already, add only the rule for "bellows" to them.
set -euo pipefail

sudo mkdir -p /etc/bellows
sudo tee /etc/bellows/access-control.properties <<'PROPERTIES'
access-control.name=file
security.config-file=/etc/bellows/rules.json
PROPERTIES
sudo tee /etc/bellows/rules.json <<'RULES'
{
  "system_information": [
    {"user": "bellows", "allow": ["read", "write"]},
    {"allow": ["read"]}
  ],
  "procedures": [{"privileges": ["EXECUTE", "GRANT_EXECUTE"]}],
  "functions": [{"privileges": ["EXECUTE", "GRANT_EXECUTE", "OWNERSHIP"]}]
}
RULES
