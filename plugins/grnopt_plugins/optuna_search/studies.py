"""Optuna's studies, their storage, and copies of samplers."""

from __future__ import annotations

import io
import itertools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from grnopt import GrnoptError

if TYPE_CHECKING:
    from optuna import Study
    from optuna.samplers import BaseSampler
    from optuna.storages import BaseStorage

_CREATING = threading.Lock()
_ANNOUNCERS = ("_in_memory", "_rdb.storage", "journal._storage")  # modules that log a new study


def pickled(sampler: str | BaseSampler) -> bytes:
    """Optuna's genetic samplers hold a lock, which a copy has to make anew."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            is_lock = isinstance(value, type(_CREATING))
            return (threading.Lock, ()) if is_lock else super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump(sampler)
    return file.getvalue()


@contextmanager
def opened(given: str | BaseStorage | None) -> Iterator[BaseStorage]:
    """A database that is opened here is closed here, or each gene would leave a connection."""
    from optuna import storages

    if not isinstance(given, str):
        yield given or storages.InMemoryStorage()
        return
    try:
        database = storages.RDBStorage(given)
    except Exception as error:  # whatever SQLAlchemy and its drivers make of the URL
        raise GrnoptError(
            f"Optuna cannot open its storage: {str(error).splitlines()[0]} "
            'Give a URL such as "sqlite:///studies.db", in a folder that exists.'
        ) from error
    try:
        yield storages.get_storage(database)  # which adds a cache
    finally:
        database.remove_session()
        database.engine.dispose()


def new_study(storage: BaseStorage, name: str, sampler: BaseSampler) -> Study:
    """A study that logs nothing when it is made. Optuna's log level is the user's to set."""
    import optuna

    class OpenStudy(optuna.Study):
        def stop(self) -> None:
            """Grid samplers call this when they are done, which outside `optimize` would raise."""

    loggers = [logging.getLogger(f"optuna.storages.{module}") for module in _ANNOUNCERS]
    mute, free = logging.Filter("nothing"), name
    with _CREATING:
        for logger in loggers:
            logger.addFilter(mute)
        try:
            for number in itertools.count(2):
                with suppress(optuna.exceptions.DuplicatedStudyError):
                    storage.create_new_study([optuna.study.StudyDirection.MAXIMIZE], free)
                    break
                free = f"{name} ({number})"
        finally:
            for logger in loggers:
                logger.removeFilter(mute)
    return OpenStudy(free, storage, sampler)
