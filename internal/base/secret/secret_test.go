package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	base32       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	hex          = "0123456789abcdef"
)

// random makes the tests' keys, so that the source holds none for a scanner to find.
func random(alphabet string, length int) string {
	r := rand.New(rand.NewPCG(uint64(length), 7))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func TestSecretsAreMaskedWhereverTheyStand(t *testing.T) {
	t.Parallel()
	scanner := Scanner{Known: []Known{{"admin-password", "tulip-garden"}}}
	for _, c := range []struct{ kind, before, secret, after string }{
		{"github-pat", "", "ghp_" + random(alphanumeric, 36), ""},
		{"anthropic-api-key", "", "sk-ant-api03-" + random(alphanumeric, 93) + "AA", ""},
		{"anthropic-api-key", "", "sk-ant-oat01-" + random(alphanumeric, 95), ""},
		{"anthropic-api-key", "", "sk-ant-api03-" + random(alphanumeric, 40), ""},
		{"openai-api-key", "", "sk-proj-" + random(alphanumeric, 48), ""},
		{"aws-access-token", "", "AKIA" + random(base32, 16), ""},
		{"stripe-access-token", "STRIPE_KEY=", "sk_live_" + random(alphanumeric, 24), ""},
		{"jwt", "", "eyJ" + random(alphanumeric, 30) + ".eyJ" + random(alphanumeric, 40) + "." + random(alphanumeric, 43), ""},
		{"generic-api-key", "the token: ", random(alphanumeric, 32), ""},
		{"generic-api-key", "API_KEY=", random(hex, 40), ""},
		{"generic-api-key", `{"client_secret": "`, random(hex, 64), `"}`},
		{"url-password", "postgres://app:", "hunter2", "@db.internal/shop"},
		{"url-password", "redis://:", "p@ss#1", "@10.0.0.1:6379"},
		{"url-token", "git clone https://", random(hex, 40), "@github.com/acme/shop"},
		{"url-token", "https://", strings.ToLower(random(base32, 52)), "@dev.azure.com/acme"},
		{"url-token", "https://", random(alphanumeric, 20), ":@git.example.com"},
		{"github-pat", "https://", "ghp_" + random(alphanumeric, 36), "@github.com"},
		{"password", "mysql --password ", "hunter2", " shop"},
		{"password", "deploy --db-password=", "Tr0ub4dor!", ""},
		{"password", "login -password '", "a&b(c)", "'"},
		{"password", "PGPASSWORD=", "s3cr3t", " psql"},
		{"password", "/login?password=", "p@ss", "&next=1"},
		{"password", `{"password": "`, "hunter2", `"}`},
		{"password", `password = \"`, "123456", `\"`},
		{"authorization-header", "Authorization: Bearer ", random(alphanumeric, 40), ""},
		{"webhook-secret", "", "whsec_" + random(alphanumeric, 32), ""},
		{"byline-install-key", "byline-key 1 ", random(hex, 64), ""},
		{"byline-account-token", "", "byline_token_" + random(base32, 26), ""},
		{"byline-page-token", "http://127.0.0.1:2590/?token=", random(base32, 26), ""},
		{"admin-password", "", "tulip-garden", ""},

		{"password", "**Password:** `", "Tr0ub4dor&3", "`"},
		{"password", "- **Password**: ", "Summer2024!", ""},
		{"password", "The password is ", "hunter2", ""},
		{"password", "The password for the admin user is now `", "x7#Kq(9z", "`"},
		{"password", "I reset the password to “", "hunter2", "”"},
		{"password", "Log in with password `", "hunter2", "`"},
		{"password", "Credentials: password: ", "hunter2", ""},
		{"password", "Password (staging):\n\n```text\n", "hunter2", "\n```"},
		{"password", "| DB password | `", "hunter2", "` |"},
		{"password", "\n| User | Password |\n|---|---|\n| admin | `", "hunter2", "` |\n"},
		{"generic-api-key", "**API key:** `", random(hex, 32), "`"},
		{"generic-api-key", "`SESSION_SECRET`: ", random(alphanumeric, 24), ""},
		{"generic-api-key", "**Auth:** `", random(alphanumeric, 24), "`"},
		{"generic-api-key", "Your token is **", random(alphanumeric, 24), "**"},
		{"generic-api-key", "\n| Service | API key |\n|---|---|\n| mail | ", random(alphanumeric, 24), " |\n"},

		{"password-argument", "sshpass -p ", "hunter2", " ssh -p 2222 ci@db"},
		{"password-argument", "docker login -u ci -p '", "a&b(c)9", "' registry.test"},
		{"password-argument", "redis-cli -h cache -a ", "hunter2", ""},
		{"password-argument", "mysqldump -u root -p", "hunter2", " shop"},
		{"password-argument", "gpg --batch --passphrase ", "hunter2", " -d backup"},
		{"password-argument", "Use `", "hunter2", "` as the password."},
		{"password-argument", "**Credentials:** `admin` / `", "hunter2", "`"},
		{"password-argument", "mongosh -u app -p ", "hunter2", ""},
		{"password-argument", "sqlcmd -U sa -P ", "Tr0ub4dor!", ""},
		{"password-argument", "machine api.test login ci password ", "hunter2", ""},
		{"password-argument", "MYSQL_PWD=", "hunter2", " mysql"},
		{"password-argument", "echo ", "hunter2", " | docker login -u ci --password-stdin"},

		{"gcp-gemini-api", "", "AQ." + random(alphanumeric+"_-", 50), ""},
		{"github-app-token", "", "ghs_1234567_eyJ" + random(alphanumeric, 33) + "." + random(alphanumeric, 300) + "." + random(alphanumeric, 86), ""},
		{"groq-api-key", "", "gsk_" + random(alphanumeric, 52), ""},
		{"openrouter-api-key", "", "sk-or-v1-" + random(hex, 64), ""},
		{"google-oauth-token", "", "ya29." + random(alphanumeric+"_-", 180), ""},
		{"supabase-project-api-key", "", "sb_secret_" + random(alphanumeric, 31), ""},
		{"xai-api-key", "", "xai-" + random(alphanumeric, 80), ""},
		{"provider-key", "", "sk-" + random(hex, 32), ""},
		{"prefixed-key", "", "acme_live_" + random(alphanumeric, 40), ""},
	} {
		for _, frame := range []string{"%", "Use %.", "(%), then", "`%`", "**%**", "“%”", "a\r\n%\r\nb", "\x1b[31m%\x1b[0m", "% and %"} {
			text := strings.ReplaceAll(frame, "%", c.before+c.secret+c.after)
			want := strings.ReplaceAll(frame, "%", c.before+"[masked "+c.kind+"]"+c.after)
			if got := scanner.Mask(text); got != want {
				t.Errorf("%q became\n%q, not\n%q", text, got, want)
			}
			if again := scanner.Mask(want); again != want {
				t.Errorf("%q was masked again, as %q", want, again)
			}
		}
	}
}

// A random value now and then looks like a name, so this allows for a few.
func TestRandomValuesAreFoundAfterALabel(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	frames := []string{"**Password:** `%`", "**API key:** `%`", "The password is `%`.", "The token is %", "| Secret | % |", "sshpass -p '%' ssh db"}
	for _, alphabet := range []string{alphanumeric, alphanumeric + "!@#$%^&*", alphanumeric + "+/", hex} {
		const tries = 600
		missed := 0
		for i := range tries {
			value := make([]byte, 20+r.IntN(20))
			for j := range value {
				value[j] = alphabet[r.IntN(len(alphabet))]
			}
			text := strings.Replace(frames[i%len(frames)], "%", string(value), 1)
			if strings.Contains(Scanner{}.Mask(text), string(value[len(value)-12:len(value)-2])) {
				missed++
				t.Logf("missed %s", text)
			}
		}
		if missed > tries/100 {
			t.Errorf("missed %d of %d values from %q", missed, tries, alphabet)
		}
	}
}

func TestEitherEndOfAPrivateKeyIsMasked(t *testing.T) {
	t.Parallel()
	line := random(alphanumeric+"+/", 64)
	begin, body, end := "-----BEGIN RSA PRIVATE "+"KEY-----\n", strings.Repeat(line+"\n", 3), "AbC=\n-----END RSA PRIVATE KEY-----"
	for _, key := range []string{begin + body + end, begin + body, body + end, begin + "Proc-Type: 4,ENCRYPTED\n\n" + body} {
		for _, newline := range []string{"\n", "\r\n", `\n`} {
			got := Scanner{}.Mask("see " + strings.ReplaceAll(key, "\n", newline) + " there")
			if strings.Contains(got, line[:8]) || !strings.HasPrefix(got, "see [masked private-key]") || !strings.HasSuffix(got, " there") {
				t.Errorf("%q became %q", key, got)
			}
		}
	}
}

func TestNamesAreNotSecrets(t *testing.T) {
	t.Parallel()
	names := []string{
		random(hex, 12), random(hex, 40), random(hex, 64), random(hex, 12) + ".." + random(hex, 11),
		"3f2b8c1e-9d47-4a65-b0e3-7c5a1d9f2e86", "did:plc:" + strings.ToLower(random(base32, 24)), "did:key:zQ3sh" + random(alphanumeric, 44),
		"sha256:" + random(hex, 64), "sha512-" + random(alphanumeric, 86) + "==", "h1:" + random(alphanumeric, 43) + "=",
		"bafyrei" + strings.ToLower(random(base32, 52)), "toolu_01" + random(alphanumeric, 22),
		"TestUnwrapX509BundleWithSHA256Digest", "MAX_JWKS_FETCH_V2_BUDGET",
	}
	for _, name := range names {
		for _, frame := range []string{
			"%", "Fixed the auth bug, %.", "cache key: %", "cache_key=%", "API tests pass at: `%`", "Rotated the token in commit: %", "Sourcegraph indexed % today",
		} {
			if text := strings.ReplaceAll(frame, "%", name); len(Scanner{}.Find(text)) > 0 {
				t.Errorf("%q became %q", text, Scanner{}.Mask(text))
			}
		}
	}
	scanner := Scanner{Known: []Known{{"admin-password", "admin"}, {"invite-code", ""}}}
	for _, text := range []string{
		"postgres://user:password@localhost/db", "https://ci:${TOKEN}@example.com", "http://localhost:8080?mail=a@example.com", "ssh://git@example.com:22/x",
		"https://firstname.lastname2024@bitbucket.org/acme", "https://YOUR_GITHUB_TOKEN@github.com", "https://AcmeEngineeringTeam@dev.azure.com",
		"The --password flag is gone: use --password-stdin, or --password $DB_PASS2.", "--password <pw1>", "--password --port=5432", "Never pass --password again!",
		"connect(password=password, port=5432)", "password=sha256(text)", "password=argv1[2]", "password=None", "password=&page=2", "MIN_PASSWORD=12",
		`password = "${DB_PASS2}"`, `"password": "********"`, `"password": "string"`, "Reset password: login.go:42", "a one-time-password 2FA-flow",
		"Authorization: Bearer YOUR_ACCESS_TOKEN_HERE", "the admin page",
		"sk-ant-api03-" + strings.Repeat("x", 40), "the branch task-admin-page-needs-a-new-layout-for-narrow-screens",
		"It acts like s.ReadUint16LengthPrefixed here", "It looks for -----BEGIN PRIVATE KEY----- in each file",
		"**Password:** `DB_PASS2`", "**Password:** `<your-password>`", "**API key:** `process.env.STRIPE_KEY`", "**Token:** `refreshAccessToken()`",
		"The password is argon2id-hashed.", "The password is base64-encoded", "Password: 12-character minimum", "The password is `user.passwordHash`.",
		"The token is `getToken(ctx, 30)`", "The secret is `/run/secrets/db_v2`", "Pass the password to `bcrypt.compare`.", "API key: `sk-...a1b2`",
		"| Field | Password |\n|---|---|\n| login | required |", "| Model | Tokens |\n|---|---|\n| large | 1,204,551,020 |",
		"It uses `cfg.DB_PASS2` as the password.", "Use `zxcvbn4` as the password checker", "Login: `signIn` / `signOut`",
		"docker run -p 8080:80 shop", "ssh -p 2222 ci@db", "docker run --name mysql -p3306:3306 mysql", "docker run --name mongo -p 27017:27017 mongo",
		"mysql -u root -p shop2024", "sshpass -p \"$DEPLOY_PASS\" ssh db", "docker login -p $TOKEN", "redis-cli -a <password>", "mkdir -p build2/out",
		"arg_field_op1_op2__SPSel_05__DAIFSet_36__DAIFClr_37_x9Z", "lip_sync_frame_buffer_quality", "test_parses_RFC3339_timestamps_with_nanoseconds_and_a_UTC_offset",
	} {
		if got := scanner.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// This notices a release of gitleaks whose rules mean something new.
func TestEveryRuleCanBeUsed(t *testing.T) {
	t.Parallel()
	if len(rules()) < 200 || !strings.Contains(gitleaksRules, endInCode) || !strings.Contains(gitleaksRules, nameStart) {
		t.Fatalf("there are %d rules, or they are no longer written as expected", len(rules()))
	}
	for _, r := range rules() {
		if len(r.Keywords) == 0 || r.pattern().NumSubexp() < r.SecretGroup || strings.Join(r.Keywords, "") != strings.ToLower(strings.Join(r.Keywords, "")) {
			t.Errorf("%s cannot be used: %q", r.ID, r.Keywords)
		}
		for _, a := range r.Allowlists {
			a.allows(candidate{}) // it panics on a pattern that does not compile
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("key=" + random(alphanumeric, 20) + ". https://a:b@c \x1b[1m\xff")
	f.Add("İ token: ........... ghp_" + random(alphanumeric, 36))
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range (Scanner{}).Find(text) {
			if found.Start < end || found.End <= found.Start || found.End > len(text) {
				t.Fatalf("%+v in %q", found, text)
			}
			end = found.End
		}
	})
}

func BenchmarkLoadRules(b *testing.B) {
	for b.Loop() {
		parseRules(gitleaksRules)
	}
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("The API tests pass. I fixed the auth token's expiry in session.go, as the key task asks.\n", 250)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Scanner{}.Find(text)
	}
}
