apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "shop.name" . }}
automountServiceAccountToken: false
