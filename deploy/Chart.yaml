# This folder is also the chart, so that Helm and kubectl install the same roles and policies.
apiVersion: v2
name: evenkeel
description: Keeps a cluster's nodes evenly loaded, or as few as the work needs
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
