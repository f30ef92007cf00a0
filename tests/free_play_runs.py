"""Free play as a person plays it: through the view's own clicks, with traffic in between."""

from kafka_lab.api.playground import playground
from kafka_lab.runtime.waiting import NotYet, wait_until


class Person:
    def __init__(self, **arguments):
        self.view = playground(**arguments)
        self.view._start()
        self.player = self.view._player
        self.run = self.player.run
        self.until("traffic", lambda: self.run.phase == "playing" and self.run.ledger.processed >= 10)

    def until(self, what, holds):
        wait_until(what, lambda: bool(holds()) or NotYet(self.run.status or self.run.phase), 300)

    def click(self, action, value=0, **more):
        self.view._clicked({"action": action, "value": value, **more})

    def play(self, *moves):
        """A move is a button's label, `key=value`, `freeze 1` as in a broker's menu, or seconds to look on."""
        labels = [button["label"] for button in self.view._buttons()]
        for move in moves:
            if not isinstance(move, str):
                end = self.run.ledger.t + move
                self.until("time to pass", lambda end=end: self.run._context.recorder.now > end)
            elif move in labels:
                self.click("press", labels.index(move))
            elif "=" in move:
                self.click("flip", move.partition("=")[2], key=move.partition("=")[0])
            else:
                self.click(move.partition(" ")[0], int(move.partition(" ")[2] or 0))
            self.until(str(move), lambda: not self.player.queued)
        return self

    def finish(self):
        self.click("finish")
        assert self.view.wait(300)
        return self.run.history

    def save(self):
        self.click("save")
        return self.saved()

    def saved(self):
        """What the view says in the end."""
        wait_until("the file", lambda: self.view._canvas.controls["phase"] != "saving" or NotYet("saving"), 900)
        return self.view._canvas.controls["notice"]
