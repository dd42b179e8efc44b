"""The process of our own Prefect server. It runs as a script, so as to import nothing of ours."""

import gc
import os
import shutil
import socket
import sys
import threading


def _exit_with_parent(scratch: bool) -> None:
    sys.stdin.buffer.read()  # The pipe closes when the parent ends, even by kill -9.
    if scratch:
        shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)
    os._exit(0)


def _create_tables() -> None:
    """From Prefect's present schema, since replaying its hundred migrations takes seconds."""
    from prefect.server.database.orm_models import Base
    from sqlalchemy import create_engine
    from sqlalchemy.schema import CreateIndex, CreateTable

    with create_engine(f"sqlite:///{os.environ['PREFECT_HOME']}/prefect.db").begin() as database:
        database.exec_driver_sql("pragma synchronous = off")
        for table in Base.metadata.tables.values():
            database.execute(CreateTable(table))
            # Upserts need these. Some of the others are declared twice, which `create_all` refuses.
            for index in (each for each in table.indexes if each.unique):
                database.execute(CreateIndex(index, if_not_exists=True))


def _serve(descriptor: int, scratch: bool) -> None:
    threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True).start()
    gc.disable()  # What the imports make is permanent, and scanning it is a third of their time.
    import uvicorn
    from prefect.server.api.server import create_app

    if scratch:
        _create_tables()
    app = create_app(ephemeral=scratch)
    gc.freeze()
    gc.enable()
    # The lifespan migrates the database and runs the services that record tasks and events,
    # which nobody could read from a scratch server.
    config = uvicorn.Config(app, lifespan="off" if scratch else "on", log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]), scratch=sys.argv[2] == "scratch")
