"""From `key=value` words to plain settings, through Hydra, with one clear message on a mistake."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from hybrid_sched.cli.own_shops import with_own_shops
from hybrid_sched.cli.trust import check_code_is_named
from hybrid_sched.errors import InputError, unknown

Settings = dict[str, Any]

_PACKAGE = "hybrid_sched.conf"
_PATH_KEYS = (
    *("out", "init_from", "data.path"),
    *("data.features", "data.costs", "data.groups", "data.feature_costs"),
)
_TOOLS = ("callbacks", "logger")
"""Groups that a resumed run may choose again, since they do not decide what is trained."""

_LITERAL_KEYS = ("data.decimal", "data.separator", "executor.address")
_TASK_KEYS = {"PolicyTask": ["batch_jobs"], "ShopPolicyTask": ["algorithm"]}
"""Settings that only one task reads, and that its experiment brings."""

# A config writes ${if:${init_from},0.001,0.01} for a setting that differs when fine-tuning.
OmegaConf.register_new_resolver("if", lambda given, yes, no: yes if given else no, replace=True)


def quote_paths(overrides: Sequence[str], config_dir: Path | None = None) -> list[str]:
    """Overrides in which Hydra takes paths literally, and also searches `config_dir`."""
    quoted = []
    for override in with_own_shops(overrides):
        key, equals, value = override.partition("=")
        if not equals and not key.startswith("~"):
            raise InputError(f"Expected key=value, not {override!r}.")
        if key in _PATH_KEYS and not value:
            raise InputError(f"{key}= needs a path.")
        if key in _PATH_KEYS:
            value = str(Path(value).expanduser())
        if key.startswith("data.read."):  # any of the reader's settings, taken as typed
            quoted.append(f"++{key}={_literal(value)}")
        elif key in _PATH_KEYS + _LITERAL_KEYS:
            quoted.append(f"{key}={_literal(value)}")
        else:
            quoted.append(override)
    if config_dir is not None:
        if not config_dir.is_dir():
            raise InputError(f"--config-dir {config_dir} is not a folder.")
        quoted.append(f"hydra.searchpath=[{_literal(f'file://{config_dir.resolve()}')}]")
        command = shlex.join(["hybrid-sched", "train", "--config-dir", str(config_dir)])
        quoted.append(f"command={_literal(command)}")
    return quoted


def compose(name: str, overrides: Sequence[str]) -> Settings:
    """The config of that name, overridden and resolved."""
    with _hydra(name, overrides):
        config = hydra.compose(name, list(overrides), return_hydra_config=True)
        HydraConfig.instance().set_config(config)
        return _plain(name, config)


def resumed(name: str, earlier: Settings, overrides: Sequence[str]) -> Settings:
    """A run's settings under further overrides. With a choice of group, they must be complete."""
    if any(
        re.match(r"(experiment|data|model|optimizer|algorithm|trainer|hydra.searchpath)=", o)
        for o in overrides
    ):
        return compose(name, overrides)
    chosen = {group: w for w in overrides if (group := w.partition("=")[0]) in _TOOLS}
    overrides = [word for word in overrides if word not in chosen.values()]
    config = OmegaConf.create(earlier | {g: compose(name, [w])[g] for g, w in chosen.items()})
    OmegaConf.set_struct(config, True)
    with _hydra(name, []):
        parsed = OverridesParser.create().parse_overrides(list(overrides))
        for change in parsed:
            if change.is_sweep_override():
                raise InputError("resume= goes on with one run, so give each setting one value.")
            adds = change.is_add() or change.is_force_add()
            OmegaConf.update(
                config, change.key_or_group, change.value(), merge=False, force_add=adds
            )
        settings = cast(Settings, OmegaConf.to_container(config))
    check_code_is_named(settings, [change.key_or_group for change in parsed])
    added = [word for word in overrides if word.startswith(("optimizer.gen", "optimizer.steps"))]
    return settings | {"command": " ".join([str(earlier["command"]), *added])}


def as_yaml(settings: Settings) -> str:
    return OmegaConf.to_yaml(settings)


def sweep(
    name: str, overrides: Sequence[str], task: Callable[[Settings], Callable[[], float]]
) -> tuple[Path, list[list[str]]]:
    """Run `task(settings)()` for each combination, once `task` has accepted them all.

    Returns:
        The sweep's folder, and the overrides of the run in each numbered subfolder.
    """
    with _hydra(name, overrides):
        parsed = OverridesParser.create().parse_overrides(list(overrides))
        (grid,) = BasicSweeper.split_arguments(parsed, max_batch_size=None)
    folder = Path(compose(name, grid[0])["out"])
    for number, combination in enumerate(grid):
        task(compose(name, combination) | {"out": str(folder / str(number))})

    def job(config: DictConfig) -> float:
        current = HydraConfig.get()
        print(f"\nRun {current.job.num}: {' '.join(current.overrides.task)}")
        config.out = _escaped(folder / str(current.job.num))  # a logger's settings may refer to it
        return task(_plain(name, config))()

    with _hydra(name, overrides) as launcher:
        launcher.multirun(name, job, [*overrides, f"hydra.sweep.dir={_literal(folder)}"])
    return folder, grid


def _escaped(text: object) -> str:
    """With `${` escaped for OmegaConf."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", str(text))


def _literal(text: object) -> str:
    """Quoted for Hydra's grammar too."""
    return QuotedString(_escaped(text), Quote.single).with_quotes()


def _plain(name: str, config: DictConfig) -> Settings:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    settings = cast(Settings, OmegaConf.to_container(own, resolve=True, throw_on_missing=True))
    _check_keys(name, settings, OmegaConf.to_yaml(own))
    if not isinstance(settings["overwrite"], bool):
        raise InputError(f"overwrite must be true or false, not {settings['overwrite']!r}.")
    if "command" in settings:
        settings["command"] += "".join(f" {shlex.quote(word)}" for word in _as_typed(config))
    return settings


def _check_keys(name: str, settings: Settings, unresolved: str) -> None:
    """Refuse a top-level key that nothing reads. Those in a section are checked by their reader."""
    task = str(settings.get("task", "hybrid_sched."))
    if not task.startswith("hybrid_sched."):
        return  # a task of the user's own may read any
    primary = yaml.safe_load((files(_PACKAGE) / f"{name}.yaml").read_text(encoding="utf-8"))
    groups = [key for item in primary.pop("defaults", []) if isinstance(item, dict) for key in item]
    known = [key for key in [*primary, *groups] if key.isidentifier()]
    known = [key for key in dict.fromkeys(known) if key not in ("hydra", "experiment")]
    known += _TASK_KEYS.get(task.rpartition(".")[2], [])
    if "experiment" in settings:
        raise InputError("The experiment's file must begin with the line: # @package _global_")
    for key in settings:
        interpolated = re.search(rf"\$\{{(oc\.select:|\.*){re.escape(str(key))}\b", unresolved)
        if key not in known and not interpolated:
            raise unknown("setting", key, known)


def _as_typed(config: DictConfig) -> Iterator[str]:
    """The overrides that decide what is trained, with paths unquoted again."""
    for word in HydraConfig.get().overrides.task:
        key = word.partition("=")[0]
        if key.startswith("++data.read."):
            yield f"{key[2:]}={OmegaConf.select(config, key[2:])}"
        elif key not in ("out", "overwrite", "command"):
            yield (
                f"{key}={OmegaConf.select(config, key)}"
                if key in _PATH_KEYS + _LITERAL_KEYS
                else word
            )


@contextmanager
def _hydra(name: str, overrides: Sequence[str]) -> Iterator[Any]:
    """Hydra, set up on the package's configs, with its errors put in plain words."""
    with hydra.initialize_config_module(_PACKAGE, version_base="1.3"), _explained(name, overrides):
        yield GlobalHydra.instance().hydra


@contextmanager
def _explained(name: str, overrides: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        raise unknown(group, option, error.options or []) from None
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key}= needs a value.") from None
    except OverrideParseException as error:
        raise InputError(
            f"Cannot read {error.override!r}. Put a value with commas, spaces or symbols in "
            "quotes, as in \"key='a b'\"."
        ) from None
    except (HydraException, OmegaConfBaseException) as error:
        message = str(error).splitlines()[0]
        if mistyped := re.match(r"Could not override '([^']+)'", message):
            raise unknown(
                "setting", mistyped[1], _keys_near(mistyped[1], name, overrides)
            ) from None
        if message.startswith("Ambiguous value"):
            message += ". Add -m for a sweep, or write a list as [a,b]."
        raise InputError(message) from None


def _keys_near(key: str, name: str, overrides: Sequence[str]) -> list[str]:
    """The settings beside the deepest part of `key` that exists, under the chosen groups."""
    groups = [
        item
        for item in overrides
        if re.match(r"(experiment|data|model|optimizer|algorithm|executor|hydra.searchpath)=", item)
        or item.partition("=")[0] in _TOOLS
    ]
    node, prefix = hydra.compose(name, groups), ""
    for part in key.split(".")[:-1]:
        if not isinstance(node.get(part), DictConfig):
            break
        node, prefix = node[part], f"{prefix}{part}."
    extra = [] if prefix else ["experiment", "resume"] * (name == "train")
    return [f"{prefix}{child!s}" for child in node if child != "_target_"] + extra
