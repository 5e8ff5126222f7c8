#!/bin/bash
# An EMR bootstrap action. It lets the user "bellows" read Trino's metrics and drain its workers.
# If you have access rules already, add the system_information section to them instead.
set -euo pipefail

sudo mkdir -p /etc/bellows
sudo tee /etc/bellows/access-control.properties <<'PROPERTIES'
access-control.name=file
security.config-file=/etc/bellows/rules.json
PROPERTIES
sudo tee /etc/bellows/rules.json <<'RULES'
{"system_information": [{"user": "bellows", "allow": ["read", "write"]}]}
RULES
