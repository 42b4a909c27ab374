# For `helm test`. A benchmark leaves it out.
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "shop.name" . }}-test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: search
      image: {{ .Values.image }}
      command: [python3, -c]
      args:
        - import urllib.request; urllib.request.urlopen("http://{{ include "shop.name" . }}/search")
