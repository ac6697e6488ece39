"""Models that are kept on the Hugging Face hub. Only a name that starts with hf:// ever goes there."""

import re
from urllib.parse import unquote

lazy from huggingface_hub import hf_hub_download

from polyseme.errors import ModelFileError, OptionError
from polyseme.extras import require_extra

_SCHEME, _USUAL_FILE = "hf://", "model.polyseme"
_NAME = re.compile(r"(?P<repo_id>[\w.-]+/[\w.-]+)(?:@(?P<revision>[^/]+))?(?:/(?P<filename>.+)|/?)")


def is_hub_name(path: object) -> bool:
    return isinstance(path, str) and path.startswith(_SCHEME)


def download(name: str) -> str:
    """The path of the file in the hub's cache, which serves when there is no network."""
    parts = _NAME.fullmatch(name.removeprefix(_SCHEME))
    if parts is None:
        raise OptionError(f"{name} is not of the form {_SCHEME}OWNER/REPOSITORY[@REVISION][/FILE]")
    require_extra("hub", "huggingface_hub")
    file = parts["filename"] or _USUAL_FILE
    try:
        return str(
            hf_hub_download(parts["repo_id"], file, revision=parts["revision"] and unquote(parts["revision"]))
        )
    except Exception as error:  # Its errors come from whichever HTTP client it uses, and share no base.
        cause = " ".join(str(error).split())[:300]
        raise ModelFileError(f"cannot fetch {file} from {name}: {cause}") from error
