apiVersion: v2
name: warren
description: A message broker that stands in for RabbitMQ
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.25.0-0"
