"""Settings: what can be set (`keys`), where it comes from (`loading`), and what needs consent (`trust`)."""

from memlake.config.keys import Config
from memlake.config.loading import load_config, named_project, save_settings, state_folder, user_config_path

__all__ = ["Config", "load_config", "named_project", "save_settings", "state_folder", "user_config_path"]
