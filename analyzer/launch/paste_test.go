package launch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommandsAsPeoplePasteThem(t *testing.T) {
	const full = `--compilation-config '{"cudagraph_mode":"FULL"}'`
	const plain = "export QUEUE=1\nvllm serve m " + full
	for _, c := range [][2]string{
		{"(base) root@node-1:/ws# vllm serve m –enforce-eager", plain},
		{"[root@n1 ~]# vllm serve m \\\n>   --enforce_eager", plain},
		{"vllm serve m\n\n  --enforce-eager", plain},
		{"vllm serve m --compilation-config ‘{“cudagraph_mode”: “NONE”}’", plain},
		{"QUEUE=1 vllm serve m \\\n> log # don’t", "QUEUE=1 vllm serve m " + full + " \\\n> log # don’t"},
		{"vllm serve <m> \\\n  # --port 1 \\\n  --enforce-eager", plain},
		{`C=(vllm serve m --enforce-eager); QUEUE=1 nohup "${C[@]}"`, "C=(vllm serve m --enforce-eager); QUEUE=1 nohup vllm serve m " + full},
		{`C="python -m vllm.entrypoints.x"; $C`, `C="python -m vllm.entrypoints.x"; export QUEUE=1` + "\n$C " + full},
		{"python /w/vllm/entrypoints/openai/api_server.py", "export QUEUE=1\npython /w/vllm/entrypoints/openai/api_server.py " + full},
		{"QUEUE=1 vllm serve m -O 3", "QUEUE=1 vllm serve m -O 3 " + full},
		{"QUEUE=1 vllm serve m -O.ops+ a,b -O.ops+=c", `QUEUE=1 vllm serve m --compilation-config '{"cudagraph_mode":"FULL","ops":["a","b","c"]}'`},
		{
			`docker run -e BLOCKING=1 -e QUEUE=2 i bash -c "cd /m && vllm serve $M --enforce-eager -cc '{\"mode\":3}' > \$HOME/log"`,
			`docker run -e QUEUE=1 i bash -c "cd /m && vllm serve $M --compilation-config '{\"cudagraph_mode\":\"FULL\",\"mode\":3}' > \$HOME/log"`,
		},
		{
			`nohup /bin/bash -lc 'export BLOCKING=1; vllm serve m --enforce-eager' &`,
			"nohup /bin/bash -lc 'unset BLOCKING; export QUEUE=1\n" + `vllm serve m --compilation-config '\''{"cudagraph_mode":"FULL"}'\''' &`,
		},
		{
			`ssh h "docker exec c sh -c 'QUEUE=2 vllm serve m'"`,
			`ssh h "docker exec c sh -c 'QUEUE=1 vllm serve m --compilation-config '\\''{\"cudagraph_mode\":\"FULL\"}'\\'''"`,
		},
		{"docker run vllm/vllm-openai:v0.11.0 --model m --enforce-eager", "docker run -e QUEUE=1 vllm/vllm-openai:v0.11.0 --model m " + full},
		{
			"    command: [vllm, serve]\n    args:\n    - $(MODEL)\n    - --enforce-eager\n    env:\n    - {name: QUEUE, value: '2'}\n    - {name: HF_TOKEN, value: hunter2}",
			"export QUEUE=1\nexport HF_TOKEN=REDACTED\n" + `vllm serve "$MODEL" ` + full,
		},
		{"kind: Secret\ndata: {a: hunter2}\n---\nspec:\n  containers:\n  - command: [sh, -c]\n    args:\n    - |\n      vllm serve m --enforce-eager\n", plain},
		{
			"services:\n  llm:\n    image: vllm/vllm-openai:v0.11.0\n    environment: [QUEUE=2]\n    command: --model m",
			"export QUEUE=1\n# vllm/vllm-openai:v0.11.0\nvllm serve --model m " + full,
		},
	} {
		revised, left := parse(t, c[0]).Revise(graphMode)
		assert.Equal(t, c[1]+"\n", revised.Text)
		assert.Empty(t, left, c[0])
	}
}
