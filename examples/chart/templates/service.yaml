apiVersion: v1
kind: Service
metadata:
  name: {{ include "shop.name" . }}
spec:
  selector:
    {{- include "shop.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
