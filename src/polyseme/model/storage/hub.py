"""Downloads models from the Hugging Face hub, for names that start with hf://."""

lazy from huggingface_hub import hf_hub_download, parse_hf_uri

from polyseme.errors import ModelFileError, OptionError
from polyseme.support.extras import require_extra

_SCHEME, _USUAL_FILE = "hf://", "model.polyseme"
_FORM = "hf://[TYPE/]OWNER/REPOSITORY[@REVISION][/FILE]"


def is_hub_name(path: object) -> bool:
    return isinstance(path, str) and path.startswith(_SCHEME)


def download(name: str) -> str:
    """The path of the file in the hub's cache, which serves when there is no network."""
    require_extra("hub", "huggingface_hub")
    try:
        uri = parse_hf_uri(name)
    except ValueError as error:
        raise OptionError(f"{_one_line(error)} The form is {_FORM}") from error
    if uri.is_bucket:
        raise OptionError(
            f"{name} is in a bucket, which has no cache; fetch it with `hf cp` and load the copy"
        )
    file = uri.path_in_repo or _USUAL_FILE
    try:
        return str(hf_hub_download(uri.id, file, repo_type=uri.type, revision=uri.revision))
    except Exception as error:  # Its errors come from whichever HTTP client it uses, and share no base.
        raise ModelFileError(f"cannot fetch {file} from {name}: {_one_line(error)}") from error


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
