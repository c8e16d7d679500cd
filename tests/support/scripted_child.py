"""A child that does what the claim's author, or the dry run's content, names."""

import os
import signal
import time

from adapters.child_runner import serve
from domain.errors import ClaimLost, Unavailable
from domain.job import Outcome
from domain.processamento import Status


def act(script):
    match script:
        case "abort":
            os.kill(os.getpid(), signal.SIGKILL)
        case "pause":
            os.kill(os.getpid(), signal.SIGSTOP)
        case "hang":
            time.sleep(600)
        case "eat":
            eaten = b"x" * 300 * 2**20
            time.sleep(len(eaten))
        case "reserve":
            reserved = bytes(2**30)
            time.sleep(0.2)
            del reserved
        case "outage":
            raise Unavailable("Garage")
        case "lost":
            raise ClaimLost
        case "bug":
            raise ZeroDivisionError
    return Outcome(status=Status.SUCESSO, registros_processados=os.getpid(), log=[script])


if __name__ == "__main__":
    serve(lambda claim: act(claim.autor), lambda tipo, content: act(content.read().decode()))
