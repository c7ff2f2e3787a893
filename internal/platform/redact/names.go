package redact

import (
	"cmp"
	"slices"
	"strings"
)

// role is what a name says about its value.
type role int

const (
	roleNone role = iota
	// roleKey, as in STRIPE_KEY or CACHE_KEY, is secret only when the value looks random.
	roleKey
	// roleLikely, as in secrets or jwt, is the same for a shorter value, unless that is an object's name.
	roleLikely
	// roleLogin, as in BASIC_AUTH, is secret also when the value is a user with a password.
	roleLogin
	// roleToken is made by a machine, so a plain word after it is prose.
	roleToken
	// rolePassword may be any word.
	rolePassword
	// roleHeader takes the rest of the line.
	roleHeader
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	// aboutWords make a name describe a secret, as in PASSWORD_FILE, rather than hold one.
	aboutWords = set(`file path dir name names ref id url uri endpoint host port addr address service server ttl
		timeout expiry expiration lifetime seconds minutes length size enabled required type mode header provider
		store namespace policy audience issuer encoder algorithm method limit count interval version arn user username`)
	keyKinds = set(`api access secret private client signing encryption master license account app auth session
		shared routing integration hmac jwt subscription`)
	// formWords say in what form the secret before them is, as in passwordHash.
	formWords = set(`data base b value string text plain plaintext hash confirm confirmation`)
	// referenceKinds come before "secret" in a name whose value names a Secret.
	referenceKinds = set(`existing tls ca cert certificate pull credentials`)
	// otherPasses end in "pass", or come before it, and have nothing to do with passwords.
	otherPasses = set(`by com sur over under tres encom multi low high band ask sub render first second
		proxy fastcgi uwsgi scgi grpc memcached`)
	passwordWords = set(`psk passcode mnemonic passwort kennwort senha`)
	likelyWords   = set(`secrets tokens pat jwt bearer creds cred otp totp pepper sas hmac session`)
	// pinKinds come before a PIN that is a password, and none of a chip's or a version's.
	pinKinds = set(`card user admin so sim hsm token security login`)
)

// words splits DB_PASSWORD, db.password and dbPassword alike.
func words(name string) []string {
	var parts []string
	for start := 0; start < len(name); {
		if !isLetter(name[start]) {
			start++
			continue
		}
		end := span(name, span(name, start, isUpper), isLower)
		parts = append(parts, strings.ToLower(name[start:end]))
		start = end
	}
	return parts
}

// roleOf reads a name. A setting such as DB_PASSWORD_PROD may have its telling word anywhere; in other
// names, such as those of classes, only the last word counts.
func roleOf(name string, setting bool) role {
	parts := words(name)
	for i, word := range slices.Backward(parts) {
		before := ""
		if i > 0 {
			before = parts[i-1]
		}
		if i == len(parts)-1 && parts[0] != "checksum" {
			if found := roleOfLastWord(before, word, setting); found != roleNone {
				return found
			}
		}
		if found := roleOfWord(before, word); found != roleNone {
			return found
		}
		if aboutWords[word] || !setting && !formWords[word] {
			break
		}
	}
	return roleNone
}

// roleOfLastWord knows the words that tell something only at the end of a name.
func roleOfLastWord(before, word string, setting bool) role {
	switch {
	case endsIn(word, "passwords"), word == "pin" && pinKinds[before]:
		return rolePassword
	case keyKinds[before] && slices.Contains([]string{"keys", "secrets", "tokens"}, word), word == "apikeys":
		return roleToken
	case word == "auth" && setting:
		return roleLogin
	case word == "auth",
		word == "pin" && before == "",
		likelyWords[word],
		before == "secret" && word == "id",
		word == "secret" && referenceKinds[before]:
		return roleLikely
	default:
		return roleNone
	}
}

func roleOfWord(before, word string) role {
	switch {
	case word == "authorization" || word == "cookie":
		return roleHeader
	case endsIn(word, "password", "passwd", "passphrase", "masterauth", "pwd", "pw"), passwordWords[word],
		endsIn(word, "pass") && !otherPasses[cmp.Or(strings.TrimSuffix(word, "pass"), before)]:
		return rolePassword
	case endsIn(word, "secret", "token", "sessionid", "sessid"),
		slices.Contains([]string{"credential", "credentials", "dockerconfigjson"}, word),
		endsIn(word, "key") && keyKinds[cmp.Or(strings.TrimSuffix(word, "key"), before)]:
		return roleToken
	case word == "key" && before != "" && before != "public",
		slices.Contains([]string{"auth", "sig", "signature", "salt"}, word):
		return roleKey
	default:
		return roleNone
	}
}
