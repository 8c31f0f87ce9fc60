#!/bin/bash
set -e
source /opt/tandem/install/setup.bash
exec "$@"
