apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.name" . }}
data:
  {{- (.Files.Glob "files/shop.py").AsConfig | nindent 2 }}
