FROM docker.io/library/python:3.12-slim
COPY fib.py /app/fib.py
USER 65534
CMD ["python3", "/app/fib.py"]
