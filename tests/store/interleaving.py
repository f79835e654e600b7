"""Runs jobs in a seeded order, one storage operation at a time, on a folder in memory."""

import threading
import time
from collections import defaultdict

from sdams_spark.store.storage import Entry


class Killed(BaseException):
    pass


class Scheduler:
    """Each job has a thread, but only one runs. At each `step` it may die, or hand over."""

    MAX_STEPS = 20_000

    def __init__(self, rng):
        self.rng, self.current, self.dead, self.errors = rng, None, set(), []
        self._batons, self._lifetimes, self._steps = {}, {}, 0
        self._switching = rng.choice([0.02, 0.1, 0.5])

    def run(self, jobs, lifetimes):
        """`jobs` has a function for each name. Those in `lifetimes` die after so many steps."""
        self._lifetimes = dict(lifetimes)
        self._batons = {name: threading.Lock() for name in jobs}
        threads = [threading.Thread(target=self._live, args=job) for job in jobs.items()]
        for baton, thread in zip(self._batons.values(), threads, strict=True):
            baton.acquire()
            thread.start()
        self._hand_over()
        for thread in threads:
            thread.join()
        if self.errors:
            raise self.errors[0]

    def step(self, waiting=False):
        if (job := self.current) is None:
            return
        self._steps += 1
        if self._steps == self.MAX_STEPS:
            self.errors.append(AssertionError("The jobs wait for each other without end."))
        if job in self._lifetimes:
            self._lifetimes[job] -= 1
        if self.errors or self._lifetimes.get(job, 1) <= 0:
            self.dead.add(job)
            raise Killed
        if waiting or self.rng.random() < self._switching:
            baton = self._batons[job]
            self._hand_over()
            baton.acquire()

    def _live(self, name, job):
        self._batons[name].acquire()
        try:
            job()
        except Killed:
            pass
        except Exception as error:
            self.errors.append(error)
        del self._batons[name]
        self._hand_over()

    def _hand_over(self):
        self.current = self.rng.choice(list(self._batons)) if self._batons else None
        if self.current:
            self._batons[self.current].release()


class Files:
    """A `Storage` on which every operation is atomic."""

    uri = "memory"

    def __init__(self):
        self.content, self.modified, self.writers = {}, {}, {}
        self._children = defaultdict(set)

    def read(self, path):
        if path not in self.content:
            raise FileNotFoundError(path)
        return self.content[path]

    def write(self, path, content):
        self.content[path], self.modified[path] = content, time.time()
        while path:
            path, _, name = path.rpartition("/")
            self._children[path].add(name)

    def entries(self, folder):
        paths = {name: f"{folder}/{name}".lstrip("/") for name in sorted(self._children[folder])}
        return [
            Entry(name, len(self.content.get(path, "")), self.modified.get(path, 0))
            for name, path in paths.items()
        ]

    def under(self, path):
        return sorted(each for each in self.content if each == path or each.startswith(f"{path}/"))

    def delete(self, path):
        for file in self.under(path):
            del self.content[file]
            while file and not self._children[file]:
                file, _, name = file.rpartition("/")
                self._children[file].discard(name)


class SlowFiles:
    """The same files, as a job meets them. Other jobs get to work in the middle of an operation.

    A file is empty before it is written, a folder goes a file at a time, and a listing is no
    snapshot. `changed` is called with each path that is written or deleted.
    """

    uri = Files.uri

    def __init__(self, files, scheduler, changed):
        self._files, self._scheduler, self._changed = files, scheduler, changed

    def read(self, path):
        self._scheduler.step()
        return self._files.read(path)

    def write(self, path, content):
        for part in dict.fromkeys([b"", content]):
            self._scheduler.step()
            self._files.write(path, part)
            self._files.writers[path] = self._scheduler.current
            self._changed(path)

    def entries(self, folder):
        self._scheduler.step()
        early = self._files.entries(folder)
        self._scheduler.step()
        late = self._files.entries(folder)
        if early == late:
            return early
        names = sorted({entry.name for entry in early + late})
        seen_early = {name for name in names if self._scheduler.rng.random() < 0.5}
        found = [entry for entry in early if entry.name in seen_early]
        return sorted(found + [entry for entry in late if entry.name not in seen_early])

    def delete(self, path):
        self._scheduler.step()
        for file in self._files.under(path):
            self._files.delete(file)
            self._changed(file)
            self._scheduler.step()
