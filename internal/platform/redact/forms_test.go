package redact

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/test/mutants"
)

// forms have ¤ where a secret stands.
var forms = []string{
	// Colours and escapes.
	"\x1b[2mapi_key\x1b[0m\x1b[2m=\x1b[0m¤ \x1b[2mport\x1b[0m=80",
	"{ token: \x1b[32m'¤'\x1b[39m, port: 80 }",
	`{"log":"\u001b[1msecret:\u001b[0m ¤ \n"}`,
	"next=%2Flogin%3Fclient_secret%3D¤%26state%3D1",
	"next=%252Flogin%253Ftoken%253D¤%2526state%253D1",
	"data=%7B%22password%22%3A%22¤%22%7D",
	"dsn=postgres%3A%2F%2Fapp%3A¤%40db%2Fshop",
	`{"dsn":"amqp:\/\/app:¤@queue\/"}`,
	`{"body":"\u003cpassword\u003e¤\u003c/password\u003e"}`,
	`body={\x22passwd\x22:\x22¤\x22}`,
	"{&quot;password&quot;:&quot;¤&quot;}",
	// Pairs in languages.
	"[(b'authorization', b'¤'), (b'accept', b'*/*')]",
	`props.setProperty("db.password", "¤");`,
	`source.setPassword("¤");`,
	"[db_pass] => ¤",
	"user=app session=¤ port=80",
	"HSM_USER_PIN=¤",
	"slot=0 pin=¤",
	`["secret"]=> string(12) "¤"`,
	`config['api_key'] = '¤'`,
	`Config { password: Some("¤"), port: 80 }`,
	"Login(User(app),Password(¤),AccessToken(¤))",
	"Map(user -> app, password -> ¤)",
	`[{<<"password">>,<<"¤">>}]`,
	`{:user "app" :password "¤"}`,
	`password := "¤"`,
	`password = """¤"""`,
	"map[X-Api-Key:[¤] Accept:[*/*]]",
	`{"passwords": ["¤", "¤"], "port": 80}`,
	`{"key":"DB_PASSWORD","value":"¤"}`,
	`{"value":"¤","name":"DB_PASSWORD"}`,
	`{"SecretString":"¤"}`,
	"requests.get(url, auth=('app', '¤'))",
	"Content-Disposition: form-data; name=\"password\"\r\n\r\n¤\r\n--x",
	"2026-01-02T03:04:05.678Z - name: DB_PASSWORD\n2026-01-02T03:04:05.679Z   value: ¤",
	"connecting as app with password ¤ to db",
	"the admin password is ¤",
	"rejected token ¤ of app",
	"API key: ¤",
	"Incorrect API key provided: ¤",
	"Password for admin: ¤",
	// XML.
	`<property name="hibernate.connection.password" value="¤"/>`,
	`<entry key="smtp.password">¤</entry>`,
	`<ns2:ApiKey xmlns:ns2="urn:a">¤</ns2:ApiKey>`,
	"<password><![CDATA[¤]]></password>",
	"<name>fs.s3a.secret.key</name>\n  <value>¤</value>",
	// SQL and connection strings.
	"create role app login encrypted password '¤';",
	"CREATE LOGIN app WITH PASSWORD = N'¤'",
	"SET PASSWORD FOR app = PASSWORD('¤')",
	`alter user app identified by "¤"`,
	"CREATE USER app IDENTIFIED BY ¤;",
	"INSERT INTO users (id, name, password) VALUES (1, 'Doe, J', '¤')",
	"DSN=shop;PWD={¤};UID=app",
	"jdbc:oracle:oci:app/¤@//db:1521/shop",
	"mysql://app:77/¤@db/shop",
	"app:¤@db.shop:5432/shop",
	"https://x-access-token:¤@git.example.com/a/b.git",
	"GET /geocode?q=a&key=¤¤ HTTP/1.1",
	// Command lines.
	"helm registry login -u app -p ¤ registry.example.com",
	"sshpass -p '¤' ssh -p 2222 app@host",
	"bcp shop.dbo.orders out o.dat -U sa -P¤",
	"mysql -uroot -p'¤' shop",
	"mongosh --host db -u app -p ¤",
	"ldapsearch -D cn=admin -w ¤ -b dc=shop",
	"curl -uapp:¤ https://example.com",
	"Command '['pg_tool', '--password', '¤', '--port', '80']' failed",
	"echo ¤ | podman login -u app --password-stdin",
	"rabbitmqctl add_user app ¤",
	"sqlplus -S app/¤@shop",
	// Files of settings.
	"ACL SETUSER app on >¤ +@read",
	"*:*:*:app:¤",
	"  Shared_Key ¤\n  Port 24224",
	"rootpw ¤",
	"machine example.com login app password ¤",
	"  stats auth ops:¤",
	"access_tokens:\n- ¤\n- '¤' # old\nport: 80",
	"password:\n  ¤\nport: 80",
}

func TestEveryFormLosesItsSecretAndNothingElse(t *testing.T) {
	for _, form := range forms {
		t.Run(form, func(t *testing.T) {
			g := NewWithT(t)
			want := regexp.MustCompile(`(77/)?¤+`).ReplaceAllString(form, "[REDACTED]")
			for _, secret := range []string{"Vq7Lm2Xw9Rt4", "9f3c2ab41de07c55", "Tr0ub4dor-3x"} {
				g.Expect(Text(strings.ReplaceAll(form, "¤", secret))).To(Equal(want))
			}
			g.Expect(Text(want)).To(Equal(want), "a second pass changes nothing")
		})
	}
}

func TestAPasswordOfSeveralWordsGoesWhole(t *testing.T) {
	for text, want := range map[string]string{
		"  password: correct horse battery\n  port: 80": "  password: [REDACTED]\n  port: 80",
		"Server=db;Password=correct horse;Port=80":      "Server=db;Password=[REDACTED];Port=80",
		"requirepass foobared":                          "requirepass [REDACTED]",
		"with password 'it''s mine';":                   "with password '[REDACTED]';",
		"redis://app:p@ss/word@cache/0":                 "redis://app:[REDACTED]@cache/0",
		"token=" + strings.Repeat(random, 1000) + " a":  "token=[REDACTED] a",
	} {
		NewWithT(t).Expect(Text(text)).To(Equal(want))
	}
}

func TestTheTokensOfServicesNeedNoName(t *testing.T) {
	hex := strings.Repeat("0a1b2c3d", 8)
	for _, token := range []string{
		"glcbt-64_" + random[:20], "glptt-" + hex[:40], "dapi" + hex[:32], "pul-" + hex[:40], "SK" + hex[:32],
		"ATATT3" + random + "=A1", "lin_api_" + random, "PMAK-" + hex[:24] + "-" + hex[:34], "dp.pt." + random,
		"NRAK-" + strings.ToUpper(random[:27]), "abc8Q~" + random[:34], "LTAI" + random[:20], "sntryu_" + hex,
		"eyJrIjoi" + random + "==", "xoxb-" + "1234567890-1234567890-" + random[:24], "$2y$10$" + random,
	} {
		NewWithT(t).Expect(Text("saw " + token + " there")).To(Equal("saw [REDACTED] there"))
	}
}

func TestAnErrorKeepsItsWordsAndItsNames(t *testing.T) {
	for _, text := range []string{
		`SyntaxError: Unexpected token '}', "{"a":}" is not valid JSON`,
		`parse error: unexpected token: ) at line 3`,
		`authorization: policy forbids user app to delete orders`,
		`Authorization: Bearer token is missing`,
		`could not set cookie: securecookie: the value is too long`,
		`cannot refresh credentials: WebIdentityErr: failed to retrieve credentials`,
		`failed to refresh token: 401 Unauthorized`,
		`failed to verify token: x509: certificate has expired`,
		`failed to get token: https://login.example.com/v2 answered 503`,
		`Get "https://auth.example.com/token": dial tcp 10.0.0.1:443: i/o timeout`,
		`ExpiredToken: Provided token has expired`,
		`error hashing password: bcrypt: cost out of range`,
		`cannot read password: ENOENT`,
		`could not load credentials: ec2imds: request canceled`,
		`authorization=failed reason=rbac`,
		`unknown variable 'mysql-native-password=ON'`,
		`could not decrypt password: padding is corrupt`,
		`Could not resolve db.password: java.lang.IllegalStateException`,
		`parsing "password": invalid syntax`,
		`could not open secret: [Errno 13] Permission denied`,
		`{"errors":{"password":["must be at least 8 characters"],"token":"is not valid"}}`,
		`missing fields: ['password', 'username'], ('DB_PASSWORD', 'DB_USER')`,
		`    password = os.environ["DB_PASSWORD"]`,
		`OLDPWD=/srv/releases/20260102 GOOGLE_APPLICATION_CREDENTIALS=/creds/key.json`,
		`"Error syncing" secret="shop/web-tls-7f9k2m4h8t"`,
		`missing secret: db-credentials-7f9k2m4h8t`,
		`secret db-credentials-7f9k2m4h8t not found, token kube-api-access-x7k2p expired`,
		"existingSecret: db-credentials\nimagePullSecrets:\n- name: registry\nsecrets:\n- db-credentials",
		`cpu_pin=4 pin=17 session=expired session: connection reset`,
		`max_tokens=4096 tokens: 12 pass=3 token=expired`,
		"Password expired\npassword scram-sha-256 is not supported\nDB_PASSWORD missing",
		"proxy_pass http://api:80;\nfastcgi_pass php7:9000;",
		`docker run --name mongo -p 27017:27017 && mkdir -p /data/db1`,
		`mysql-exporter -port=9104`,
		`postgres://db:5432/shop?user=app@example.com`,
		`member user:bob42x9@example.com, image web:9f3c2ab41de0@sha256:0a`,
		`in hf_hub_download_to_the_local_cache_folder`,
		`NOAUTH Authentication required; AUTH failed for user app`,
		"main.NewToken(0xc0001a2b40)\nauth.(*Client).RefreshToken(0xc0001a2b40)\n\tat a.Auth.getToken(OAuth2Client.java:12)",
		`unexpected Token(Identifier), no Secret(db-credentials-7f9k2m4h8t)`,
		`usage: login <user> <password> <host>`,
		"\x1b[31mfailed to read token:\x1b[0m \x1b[1mpermission denied\x1b[0m",
	} {
		t.Run(text, func(t *testing.T) { NewWithT(t).Expect(Text(text)).To(Equal(text)) })
	}
}

func TestASettingIsJudgedByItsName(t *testing.T) {
	const secret = "Vq7Lm2Xw9Rt4"
	for name, value := range map[string]string{
		"SMTPPASS": "swordfish", "LDAP_BINDPW": "swordfish", "COOKIE_SECRETS": secret, "API_KEYS": "one,two",
		"GITHUB_PAT": secret, "WIFI_PSK": "swordfish", "ADMIN_AUTH": "admin:admin", "userlist.txt": `"app" "swordfish"`,
		"APPROLE_SECRET_ID": "5f0c1a2e-7b3d-4c9e-8a11-0d2f6b7c9e34",
	} {
		NewWithT(t).Expect(Marked(New().Setting(name, value))).To(BeTrue(), name)
	}
	for name, value := range map[string]string{
		"PWD": "/srv", "CACHE_BYPASS": "always", "MAX_TOKENS": "4096", "AUTH": "auth:8080", "AUTH_ROUTE": "api/login",
		"AWS_SECRET_ID": "prod/orders-db", "TLS_SECRET": "web-tls", "PULL_SECRETS": "registry-7f9k2m4h8t",
	} {
		NewWithT(t).Expect(New().Setting(name, value)).To(Equal(value), name)
	}
}

func TestAProgramTellsWhichArgumentIsAPassword(t *testing.T) {
	for line, want := range map[string]string{
		"/opt/tools/sqlcmd -U sa -P swordfish": "/opt/tools/sqlcmd -U sa -P [REDACTED-1]",
		"curl -u app:swordfish":                "curl -u app:[REDACTED-1]",
		"mysqladmin -pswordfish -P 3306":       "mysqladmin -p[REDACTED-1] -P 3306",
		"server -p http -P 80":                 "server -p http -P 80",
	} {
		arguments := strings.Fields(line)
		New().arguments(arguments)
		NewWithT(t).Expect(strings.Join(arguments, " ")).To(Equal(want))
	}
}

func TestAKnownSecretGoesAlsoWhereItIsEscaped(t *testing.T) {
	r := New()
	r.Setting("DB_PASSWORD", "p@ss/w0rd&1")
	NewWithT(t).Expect(r.Text("sent p%40ss%2Fw0rd%261 twice")).To(MatchRegexp(`^sent \[REDACTED-\d] twice$`))
}

func FuzzOnlyMarkersAreAdded(f *testing.F) {
	samples := strings.NewReplacer("«", "", "»", "", "¤", "Vq7Lm2Xw9Rt4").
		Replace(strings.Join(forms, "\x01") + "\x01" + strings.Join(secrets, "\x01"))
	mutants.Add(f, 3000, strings.Split(samples, "\x01")...)
	f.Fuzz(func(t *testing.T, text string) {
		rest := text
		for kept := range strings.SplitSeq(Text(text), "[REDACTED]") {
			_, after, found := strings.Cut(rest, kept)
			if !found {
				t.Fatalf("%q is not from %q", kept, text)
			}
			rest = after
		}
	})
}

// Each text makes the scanner look ahead again and again. The speed must not depend on the size.
func BenchmarkRepeats(b *testing.B) {
	for _, unit := range []string{
		"/token:", "password=a&", "eyJ-", "a://b:1/", "sk-a-", "user a ", "tokens:[a,", `Cookie: a",`, "%2525", "<token>",
		"password: is not ", " -p", "secrets:\n- ", "-----BEGIN PRIVATE KEY-----", "value=", "a:b@", "Token(",
	} {
		for name, size := range map[string]int{"small": 32 << 10, "large": 320 << 10} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(unit+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Text(text)
				}
			})
		}
	}
}
