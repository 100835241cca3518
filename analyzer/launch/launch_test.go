package launch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/launch"
)

func parse(t *testing.T, text string) *launch.Script {
	t.Helper()
	script, err := launch.Parse(text)
	require.NoError(t, err)
	return script
}

func TestFindsTheServerHoweverItIsStarted(t *testing.T) {
	for text, engine := range map[string]launch.Engine{
		"vllm serve m -tp 4": launch.VLLM,
		"$ /opt/bin/vllm serve m --tensor_parallel_size=4":                                        launch.VLLM,
		"\ufeff```bash\r\nvllm serve m \\  \r\n\u00a0 -tp 4\r\n```":                               launch.VLLM,
		"TP=${1:-4}\nnohup python3 -u -m vllm.entrypoints.openai.api_server -tp $TP > log 2>&1 &": launch.VLLM,
		"A=(-tp 2)\nA+=(-tp 4)\necho vllm serve\nf() { vllm serve m \"${A[@]}\" | tee log; }":     launch.VLLM,
		"X=\"--port $PORT -tp 4\"; docker exec c vllm serve m $X":                                 launch.VLLM,
		"python -m sglang.launch_server --model-path m --tp 4":                                    launch.SGLang,
		"python -m fastdeploy.entrypoints.openai.api_server --tensor-parallel-size '4'":           launch.FastDeploy,
	} {
		script := parse(t, text)
		size, _ := script.Flag("--tensor-parallel-size")
		assert.Equal(t, []any{engine, "4", 1}, []any{script.Engine, size, script.Servers}, text)
	}
}

func TestRefusalsNameTheCauseWithoutQuotingTheText(t *testing.T) {
	for text, want := range map[string]string{
		"python train.py":                      "launch.no_server",
		"\nvllm serve m --api-key 'hunter2":    `launch.syntax column="24" line="1"`,
		strings.Repeat("#", launch.MaxBytes+1): `launch.too_long limit="64"`,
	} {
		_, err := launch.Parse(text)
		assert.EqualError(t, err, want)
	}
}

func TestOnlyExportedVariablesReachTheServer(t *testing.T) {
	script := parse(t, "export A=1 B=2\nC=3\nD=4; export D\nunset B\nE=5 env F=6 vllm serve m\nexport G=7")
	for name, want := range map[string]string{"A": "1", "B": "", "C": "", "D": "4", "E": "5", "F": "6", "G": ""} {
		value, _ := script.Env(name)
		assert.Equal(t, want, value, name)
	}
	_, inherited := parse(t, "export A=1\ndocker run -e B=2 image vllm serve m").Env("A")
	assert.False(t, inherited)
}

func TestSecretsAreMasked(t *testing.T) {
	for _, line := range []string{
		"export HF_TOKEN=hunter2", "DB_PASSWORD='a hunter2 b'", `export VLLM_API_KEY="${K:-hunter2}"`, "AWS_SECRET_ACCESS_KEY=hunter2",
		"x --api-key hunter2", "x --api-key=hunter2", "x --api_key one hunter2", `x --hf-token "hunter2"`, "x --api-key \\\n  hunter2",
		"J=hunter2; K=$J; x --api-key $K", `K=hunter2; x "{\"api_key\":\"$K\"}"`, "A=(--api-key 'hunter2')", "docker run -e HF_TOKEN='a hunter2' i",
		`x '{"password": "a hunter2"}'`, `x "{\"access_key\":\"hunter2\"}"`, `x '{"apiKey":["a","hunter2"]}'`,
		"export https_proxy=http://me:p@hunter2@proxy:80", `curl -H "Authorization: Bearer hunter2" u`, "curl -u me:hunter2 u", "wget 'u?a=1&token=hunter2'",
		"sshpass -p hunter2 ssh h", "echo hunter2 | docker login --password-stdin", "# password: hunter2", "# x --api-key hunter2",
		`x '{"password": "a$$hunter2"}'`, "P=hunter2; git clone https://me:$P@host/r", "x 'http://me:a$hunter2@h'", `x "--api-key" "hunter2"`,
		`docker run -e "HF_TOKEN=a hunter2" i`, `x '{"secret":"a\"hunter2"}'`,
		`bash -c "x --api-key one hunter2"`, `sh -c "K=hunter2; x --api-key \$K"`, `bash -c "HF_TOKEN=\"a hunter2\" x"`, "git clone https://hunter2@h/r",
		"cat <<E\n- name: HF_TOKEN\n  value: hunter2\nE", "cat <<E\n- --api-key\n- hunter2\nE", `x '["--api-key", "hunter2"]'`,
		"bash -c 'x --api-key hunter2'", "X=hf_hunter2aaaaaaaaaaaaaaaaaaaa", "cat <<E\napi_key: hunter2\nE",
	} {
		text := parse(t, line+"\nvllm serve m").Text
		assert.NotContains(t, text, "hunter2")
		assert.Contains(t, text, launch.Masked)
	}
}

func TestOrdinarySettingsAreNotMasked(t *testing.T) {
	const text = `export TOKENIZERS_PARALLELISM=false USE_PER_TOKEN=1
vllm serve m --api-key "$KEY" --tokenizer t --max-num-batched-tokens 8192 --long-prefill-token-threshold 9 \
  --speculative-config '{"num_speculative_tokens":1}' --compilation-config '{"pass_config":{"enable_sp":true}}' --ssl-keyfile k.pem
`
	assert.Equal(t, text, parse(t, text).Text)
	assert.Equal(t, "vllm serve m --api-key REDACTED -tp 2\n", parse(t, "vllm serve m --api-key k -tp 2").Text)
}

var graphMode = []launch.Setting{
	launch.Drop("--enforce-eager"), launch.SetOption("--compilation-config", "cudagraph_mode", `"FULL"`),
	launch.Set("QUEUE", "1"), launch.Drop("BLOCKING"),
}

func TestReviseChangesOnlyWhatItMust(t *testing.T) {
	const full = `--compilation-config '{"cudagraph_mode":"FULL"}'`
	for before, after := range map[string]string{
		"# start\ncd /m && vllm serve --enforce-eager m > log &":                                "# start\nexport QUEUE=1\ncd /m && vllm serve m " + full + " > log &",
		"export QUEUE=2\nexport BLOCKING=1\nvllm serve m \\\n  --enforce-eager \\\n  --port $P": "export QUEUE=1\nunset BLOCKING\nvllm serve m \\\n  --port $P \\\n  " + full,
		`BLOCKING=1 QUEUE=2 vllm serve m -O "{\"z\": 1.50, \"a\": \"it's <b>\"}" --port 1`: `QUEUE=1 vllm serve m --compilation-config ` +
			`'{"a":"it'\''s <b>","cudagraph_mode":"FULL","z":1.50}' --port 1`,
		"QUEUE=1 vllm serve m -cc.mode=3 -cc.cudagraph_mode NONE":      `QUEUE=1 vllm serve m --compilation-config '{"cudagraph_mode":"FULL","mode":3}'`,
		"docker run -e BLOCKING=1 i vllm serve m":                      "docker run i env QUEUE=1 vllm serve m " + full,
		`X="--enforce-eager --port $P"; QUEUE=1 vllm serve m $X -tp 2`: `X="--enforce-eager --port $P"; QUEUE=1 vllm serve m --port $P -tp 2 ` + full,
	} {
		revised, left := parse(t, before).Revise(graphMode)
		assert.Equal(t, after+"\n", revised.Text)
		assert.Empty(t, left)
	}
}

func TestJSONThatOnlyAShellKnowsIsLeftAlone(t *testing.T) {
	const text = `QUEUE=1 vllm serve m --compilation-config "$(cat config.json)"` + "\n"
	revised, left := parse(t, text).Revise(graphMode)
	assert.Equal(t, text, revised.Text)
	assert.Equal(t, graphMode[1:2], left)
}

func TestPasteMergesKeys(t *testing.T) {
	assert.Equal(t, "export QUEUE=1\nunset BLOCKING\n"+`--compilation-config '{"a":{"b":2},"cudagraph_mode":"FULL"}'`,
		launch.Paste(append([]launch.Setting{launch.SetOption("--compilation-config", "a.b", "2")}, graphMode...)))
}

func TestDoublingVariablesStaySmall(t *testing.T) {
	script := parse(t, "A=xx; B=(a b)\n"+strings.Repeat(`A=$A$A; B=("${B[@]}" "${B[@]}")`+"\n", 200)+`vllm serve m --a $A "${B[@]}"`)
	value, _ := script.Flag("--a")
	assert.Less(t, len(value), 1<<20)

	script = parse(t, "A='"+strings.Repeat("a ", 8000)+"'; vllm serve m"+strings.Repeat(" $A", 10_000)+" -tp 2")
	value, _ = script.Flag("--tensor-parallel-size")
	assert.Equal(t, "2", value)
}

func TestVersionRanges(t *testing.T) {
	r := launch.Range{From: "0.11.0rc2", Until: "0.14.0rc1"}
	for text, want := range map[string]bool{
		"": true, "v0.11.0": true, "0.11.0rc1": false, "0.9.1": false, "vllm-ascend==0.13.0.post1": true,
		"0.14.1+das.opt1": true, "0.15": false, "Main": false,
	} {
		version, err := launch.ParseVersion(text)
		require.NoError(t, err)
		assert.Equal(t, want, r.Holds(version), text)
	}
	_, err := launch.ParseVersion("new")
	require.EqualError(t, err, "launch.version")
	assert.Equal(t, "0.11.0rc1", parse(t, "docker run quay.io/ascend/vllm-ascend:v0.11.0rc1 vllm serve m").StatedVersion())
}

func FuzzParse(f *testing.F) {
	f.Add("export A=1 HF_TOKEN=x\nB=(-O '{\"a\":[1]}')\nBLOCKING=1 vllm serve \"${B[@]}\" \\\n --enforce-eager ${C:-d} --api-key `k` &")
	f.Add("if x; then docker run -e QUEUE=2 i python -m sglang.launch_server -cc.a.b=1 <<E\n$A\nE\nfi")
	f.Add(`docker run -e QUEUE=2 i bash -c "BLOCKING=1 vllm serve m -O '{\"a\":1}' "'--api-key k'`)
	f.Add("command: [sh, -c]\nargs: [vllm serve m]\nenv: [{name: A, value: 1}]")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := launch.Parse(text)
		if err != nil {
			return
		}
		revised, left := script.Revise(graphMode)
		if len(left) == 0 {
			again, _ := revised.Revise(graphMode[len(graphMode)-1:])
			assert.Equal(t, revised.Text, again.Text)
		}
		assert.NotEmpty(t, revised.Engine)
	})
}
