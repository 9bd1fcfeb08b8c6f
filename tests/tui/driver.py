"""Drives the real console through Textual's Pilot, from ordinary synchronous tests."""

import asyncio
import inspect
import pkgutil
import re
from contextlib import AsyncExitStack
from dataclasses import replace
from importlib import import_module

from textual import events

from triagedesk import tui
from triagedesk.storage import items


class Operator:
    """Each step returns once the console is idle: no fixed waits."""

    def __init__(self, make_app, size):
        self._runner = asyncio.Runner()
        self._stack = AsyncExitStack()
        self._runner.run(self._start(make_app, size))

    async def _start(self, make_app, size):
        self.app = make_app()
        self.pilot = await self._stack.enter_async_context(self.app.run_test(size=size))
        await self._idle()

    async def _idle(self):
        quiet = 0
        while quiet < 2 and self.app.is_running and self.app.return_code is None:
            await self.pilot.pause(0.002 if self._working() else 0)
            self.app.notice_changes()
            quiet = 0 if self._busy() else quiet + 1
        if self.app.return_code:
            await self._stack.aclose()

    def _working(self):
        """Behind a stalled write lock, only a list that pending writes changed is waited for."""
        jobs, writes = self.app.jobs, self.app.writes
        if not writes.stalled:
            return bool(jobs.lanes or writes.pending)
        return bool(writes.pending) and any(name in ("list", "reread") for _, name in jobs.lanes)

    def _busy(self):
        stack = self.app.screen_stack
        widgets = stack[-1].walk_children(with_self=True) if stack else []
        laying_out = bool(stack) and stack[-1]._layout_required
        return self._working() or laying_out or any(each.message_queue_size for each in widgets)

    def do(self, step=lambda: None):
        """Runs a function or coroutine function inside the app, then waits for idle."""

        async def run():
            result = step()
            if asyncio.iscoroutine(result):
                await result
            await self._idle()

        self._runner.run(run())
        return self

    async def until(self, condition):
        while not condition():
            await self.pilot.pause(0.002)

    def settle(self):
        """Lets the console notice what the test did to the workspace."""
        return self.do()

    def press(self, *keys):
        """Sends the keys in one burst, with no pause between them."""
        sent = [events.Key(key, None) for key in keys]
        return self.do(lambda: [self.app.post_message(event) for event in sent])

    def type(self, typed):
        """As `press`, one key for each character. A newline is enter."""
        return self.do(lambda: self.app.type_keys(typed))

    def paste(self, pasted):
        return self.do(lambda: self.app.post_message(events.Paste(pasted)))

    def click(self, words, times=1):
        """Clicks where these words are on the screen."""
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        return self.do(lambda: self.pilot.click(offset=(line.index(words), y), times=times))

    def resize(self, width, height):
        return self.do(lambda: self.pilot.resize_terminal(width, height))

    def open(self, make_screen):
        return self.do(lambda: self.app.open(make_screen()))

    def _read(self, look):
        async def run():
            return look()

        return self._runner.run(run())

    @property
    def screen(self):
        return self.app.screen

    @property
    def strips(self):
        return self._read(self.screen._compositor.render_strips)

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return self.lines[-2].strip()

    def svg(self):
        """A picture of the screen that refers to nothing outside itself."""
        picture = self._read(lambda: self.app.export_screenshot(simplify=True))
        picture = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", picture, flags=re.DOTALL)
        picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
        return picture.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")

    def close(self):
        self._runner.run(self._stack.aclose())
        self.app.writes.finish(waiting=False)
        self.app.jobs.join()
        self._runner.close()


def classes():
    """Every class that the console defines."""
    for found in pkgutil.walk_packages(tui.__path__, f"{tui.__name__}."):
        members = inspect.getmembers(import_module(found.name), inspect.isclass)
        yield from (cls for _, cls in members if cls.__module__ == found.name)


def alter(store, item_id, **changes):
    """Sets what a scene needs and no decision can give, such as a confidence."""
    with store.write():
        items.save(store, [replace(items.get(store, item_id), **changes)])
