"""One user in each style that Locust documents. The hooks report to the server, under /hook."""

import requests
from gevent.event import Event
from gevent.pool import Pool
from locust import FastHttpUser, HttpUser, SequentialTaskSet, TaskSet, User, between, constant_pacing, events, tag, task
from locust.exception import RescheduleTask, StopUser
from locust.runners import MasterRunner, WorkerRunner

accounts = []
all_running = Event()


@events.init_command_line_parser.add_listener
def add_option(parser):
    parser.add_argument("--town", default="Bern")


@events.init.add_listener
def on_init(environment, **event):
    runner = environment.runner
    if not isinstance(runner, MasterRunner):
        runner.register_message("accounts", lambda msg, **rest: accounts.extend(msg.data))
    if isinstance(runner, WorkerRunner):
        return

    def tell(text):
        with requests.Session() as session:
            session.trust_env = False
            session.post(f"{environment.host}/hook", data=text, timeout=30)

    def on_test_start(**event):
        tell(f"test_start {runner.target_user_count} {environment.parsed_options.num_users}")
        runner.send_message("accounts", list(range(runner.target_user_count)))

    tell("init")
    events.test_start.add_listener(on_test_start)
    events.spawning_complete.add_listener(lambda user_count: tell("spawning_complete"))
    events.test_stopping.add_listener(lambda **event: tell("test_stopping"))
    events.test_stop.add_listener(lambda **event: tell("test_stop"))
    events.quitting.add_listener(lambda **event: tell("quitting"))
    events.quit.add_listener(lambda **event: tell("quit"))


@events.spawning_complete.add_listener
def on_spawning_complete(user_count):
    all_running.set()


class BackToBack(HttpUser):
    @task
    def send(self):
        for _ in range(10):
            self.client.post("/checkout", data="a", name="back to back")
        raise StopUser


class FastBackToBack(FastHttpUser):
    default_headers = {"X-Own": "fast"}  # noqa: RUF012 - as Locust has it

    @task
    def send(self):
        for _ in range(10):
            self.client.post("/checkout", data="b", name="fast")
        raise StopUser


class Journey(HttpUser):
    wait_time = between(0.01, 0.05)

    def on_start(self):
        self.client.post("/login", name="login")

    def on_stop(self):
        self.client.post("/logout", name="logout")

    @task
    class Steps(SequentialTaskSet):
        @task
        def look(self):
            self.client.get("/look", name="look")

        @task
        def buy(self):
            self.client.put("/cart", json={"item": 1}, name="buy")
            raise StopUser


class Nested(FastHttpUser):
    wait_time = constant_pacing(0.05)
    visits = 0

    @task
    class Aisle(TaskSet):
        @tag("aisle")
        @task
        def visit(self):
            self.client.get("/aisle", name="nested")
            self.user.visits += 1
            if self.user.visits == 3:
                raise StopUser
            self.interrupt(reschedule=False)


class Judging(HttpUser):
    @task
    def judge(self):
        self.client.get("/a?status=503", name="bad status")
        with self.client.get("/a?status=404", name="excused", catch_response=True) as response:
            response.success()
        with self.client.get("/a", name="wrong text", catch_response=True) as response:
            response.failure("no socks")
        with self.client.get("/a", name="uncounted", catch_response=True):
            raise RescheduleTask

    def wait_time(self):
        raise StopUser


class Rest(FastHttpUser):
    @task
    def call(self):
        with self.rest("POST", "/rest", json={"a": 1}, name="no json"):
            pass
        raise StopUser


class Concurrent(FastHttpUser):
    @task
    def fetch(self):
        Pool().map(lambda number: self.client.get(f"/image/{number}", name="concurrent"), range(4))
        raise StopUser


class Streaming(HttpUser):
    @task
    def read(self):
        response = self.client.get("/events?first=0&gap=0.01", stream=True, name="stream")
        self.client.post("/echo", data=b"".join(response.iter_lines()), name="echo")
        raise StopUser


class OwnClient(User):
    @task
    def call(self):
        with events.request.measure("rpc", "measured"):
            pass
        events.request.fire(request_type="rpc", name="fired", response_time=3, response_length=0, exception=OSError())
        raise StopUser


class WithAccount(HttpUser):
    fixed_count = 2

    def __init__(self, environment):
        super().__init__(environment)
        self.accounts = len(accounts)

    @task
    def greet(self):
        self.client.get(f"/hello?of={self.accounts}&in={self.environment.parsed_options.town}", name="account")
        raise StopUser


class Waiting(HttpUser):
    def on_start(self):
        all_running.wait()

    @task
    def go(self):
        self.client.get("/go", name="waited")
        raise StopUser
