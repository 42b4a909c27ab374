"""A shape with a state of its own, which goes on once the runner has the users that it asked for."""

from locust import HttpUser, LoadTestShape, constant, events, task

targets = []


@events.test_start.add_listener
def on_test_start(environment, **event):
    targets.append(environment.runner.target_user_count)


class Shopper(HttpUser):
    abstract = True
    wait_time = constant(600)

    @task
    def look(self):
        name = type(self).__name__.lower()
        self.client.get(f"/{name}?targets={targets}", name=name)


class Early(Shopper):
    pass


class Late(Shopper):
    pass


class Shape(LoadTestShape):
    steps = iter([(2, 10, [Early]), (3, 10, [Late])])
    step = (0,)

    def tick(self):
        if self.get_current_user_count() == self.step[0]:
            self.step = next(self.steps, None)
        return self.step
