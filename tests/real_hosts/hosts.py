"""How a user points each host at another model, quiets it, trusts a project, and starts it with no terminal."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.real_hosts import model_apis
from tests.real_hosts.model_apis import Call
from tests.support import PROJECT, Result

MADE_UP_KEY = "made-up-key"
PATIENCE_SECONDS = 300


class Host:
    """One installed host, with a scratch HOME and an environment that inherits nothing."""

    name = ""
    knows_prices = False
    least_flags = ()  # without which it does not start in a bead's worktree

    def __init__(self, home, model):
        self.home = home
        self.model = model
        programs = PROJECT / ".clients/hosts" / self.name / "node_modules/.bin"
        assert programs.is_dir(), f"{self.name} is not installed: run `make hosts`"
        tools = [Path(shutil.which(tool)).parent for tool in ("node", "git")]
        (home / "tmp").mkdir()
        self.environment = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": os.pathsep.join(map(str, [programs, Path(sys.executable).parent, *tools, "/usr/bin", "/bin"])),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
            self.environment[name] = self.environment[name.lower()] = model.url
        self.environment["NO_PROXY"] = self.environment["no_proxy"] = "127.0.0.1,localhost"
        # A login shell takes its PATH from the system's profile, and then from this one.
        self.write(".profile", f"export PATH={shlex.quote(self.environment['PATH'])}\n")
        self.configure()

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def run(self, command, folder, stdin=""):
        """Run a program in this host's environment."""
        done = subprocess.run(
            command,
            cwd=folder,
            env={**self.environment, "PWD": str(folder)},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def ask_before_edits(self):
        """Most hosts do so by default."""

    def must_run(self, command, folder, stdin=""):
        result = self.run(command, folder, stdin)
        assert result.code == 0, result.out + result.err
        return result

    def set_up(self, repo, *flags):
        """Do what `bd setup` asks of a user: run it, commit its files and trust the project."""
        repo.bd("setup", self.name, *flags)
        repo.commit("Set up the host")
        self.trust(repo.path)

    def session(self, folder, *calls, flags=(), prompt="Carry on, please."):
        """Run one session in which the model makes these calls."""
        script = self.model.follow(*calls, cue=prompt)
        result = self.must_run([*self.command, *flags], folder, stdin=prompt)
        assert len(script.results) == len(calls), result.out + result.err
        return script


class Claude(Host):
    name = "claude"
    api = model_apis.AnthropicMessages()
    command = ("claude", "-p", "--output-format", "stream-json", "--verbose")
    may_edit = ("--permission-mode", "acceptEdits")
    key_variable = "ANTHROPIC_API_KEY"
    knows_prices = True

    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            self.key_variable: MADE_UP_KEY,
            "ANTHROPIC_MODEL": "claude-sonnet-4-5",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def trust(self, project):
        self.write(".claude.json", {"projects": {str(project): {"hasTrustDialogAccepted": True}}})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def new_file(self, path, line):
        return Call("Write", {"file_path": str(path), "content": line + "\n"})

    def mcp(self, tool, **arguments):
        return Call(f"mcp__bd__{tool}", arguments)

    def delegate(self, task):
        return [Call("Agent", {"description": "A task", "prompt": task, "run_in_background": False})]


class Codex(Host):
    name = "codex"
    api = model_apis.OpenAiResponses()
    command = ("codex", "exec", "--json", "-s", "workspace-write")
    may_edit = ()
    key_variable = "SCRIPTED_KEY"

    def configure(self):
        self.environment[self.key_variable] = MADE_UP_KEY
        settings = f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features.apps = false
            features.plugins = false
            features.daemon_auto_start = false
            features.daemon_updates = false
            features.unbounded_connection_retries = false
            # The test's folders are under /tmp, where the sandbox would allow what it forbids in a real project.
            sandbox_workspace_write.exclude_slash_tmp = true

            [model_providers.scripted]
            name = "Scripted"
            base_url = "{self.model.url}/v1"
            env_key = "{self.key_variable}"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
        """
        self.write(".codex/config.toml", settings)

    def trust(self, project):
        self.trust_folder(project)
        for hook in self.hooks(project):
            self.add_settings(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"')

    def ask_before_edits(self):
        """In a trusted project its default is to write."""
        path = self.home / ".codex/config.toml"
        path.write_text(f'sandbox_mode = "read-only"\n{path.read_text()}')

    def trust_folder(self, project):
        self.add_settings(f'[projects."{project}"]\ntrust_level = "trusted"')

    def add_settings(self, toml):
        with open(self.home / ".codex/config.toml", "a") as file:
            file.write(f"\n{toml}\n")

    def hooks(self, project):
        """What Codex lists in /hooks, each with the hash that an approval records."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(["codex", "app-server"], cwd=project, env=self.environment, text=True, **pipes) as server:
            for request in requests:
                print(json.dumps(request), file=server.stdin, flush=True)
                reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == request["id"])
        return reply["result"]["data"][0]["hooks"]

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def new_file(self, path, line):
        return self.shell(f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\nEND")

    def mcp(self, tool, **arguments):
        return Call(tool, arguments, namespace="mcp__bd")

    def delegate(self, task):
        def wait(results):
            return Call("wait_agent", {"targets": [json.loads(results[-1])["agent_id"]]}, namespace="multi_agent_v1")

        return [Call("spawn_agent", {"message": task}, namespace="multi_agent_v1"), wait]


class Gemini(Host):
    name = "gemini"
    api = model_apis.GeminiContent()
    command = ("gemini", "-o", "stream-json")
    may_edit = ("--approval-mode", "auto_edit")
    least_flags = ("--skip-trust",)
    key_variable = "GEMINI_API_KEY"

    def configure(self):
        self.environment |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, self.key_variable: MADE_UP_KEY}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
            "tools": {"useRipgrep": False},
        }
        self.write(".gemini/settings.json", settings)

    def trust(self, project):
        self.write(".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def new_file(self, path, line):
        return Call("write_file", {"file_path": str(path), "content": line + "\n"})

    def mcp(self, tool, **arguments):
        return Call(f"mcp_bd_{tool}", arguments)

    def delegate(self, task):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": task})]


class OpenCode(Host):
    name = "opencode"
    api = model_apis.OpenAiChat()
    command = ("opencode", "run", "--format", "json")
    may_edit = ()
    knows_prices = True

    def configure(self):
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.environment[f"OPENCODE_DISABLE_{feature}"] = "1"
        # It installs its plugin library at start-up, and manages without.
        self.environment["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": MADE_UP_KEY},
            "models": {"model": {"cost": {"input": 3, "output": 15}}},
        }
        settings = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/model",
            "share": "disabled",
        }
        self.write(".config/opencode/opencode.json", settings)

    def trust(self, project):
        """OpenCode trusts every project."""

    def ask_before_edits(self):
        self.environment["OPENCODE_PERMISSION"] = json.dumps({"edit": "ask"})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def new_file(self, path, line):
        return Call("write", {"filePath": str(path), "content": line + "\n"})

    def mcp(self, tool, **arguments):
        return Call(f"bd_{tool}", arguments)

    def delegate(self, task):
        return [Call("task", {"description": "A task", "prompt": task, "subagent_type": "general"})]


HOSTS = {host.name: host for host in (Claude, Codex, Gemini, OpenCode)}
