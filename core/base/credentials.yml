# What people paste into tickets, and a scanner of source code passes over. These come on top of
# Kingfisher's own rules, and are in its format. The group is the credential.
rules:
  # Kingfisher reports one only beside its secret half.
  - id: triagedesk.aws-access-key
    name: AWS access key
    pattern: \b((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})\b

  - id: triagedesk.aws-secret-key
    name: AWS secret key, beside its access key
    pattern: (?:AKIA|ASIA)[A-Z0-9]{16}\b(?s:.{0,40}?)[^A-Za-z0-9/+]([A-Za-z0-9/+]{40})(?:[^A-Za-z0-9/+]|$)

  # Cut short, or quoted in a reply.
  - id: triagedesk.private-key
    name: Private key
    pattern: (-----BEGIN[A-Z ]{0,20} PRIVATE KEY[A-Z ]{0,6}-----(?:(?:[\s>]|\\[rn])+[A-Za-z0-9+/=]{16,})+)

  - id: triagedesk.url-password
    name: Password in a URL
    pattern: ://[^\s:/@"'<>]{0,64}:([^\s/"'<>\[]{3,128})@[\w\[]

  - id: triagedesk.authorization
    name: Authorization header
    pattern: (?i)(?:\bbearer|authorization["']?[ \t]*[:=][ \t]*["']?(?:basic|token|apikey))[ \t]+([\w.~+/=-]{12,})

  - id: triagedesk.password
    name: Password
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase|wort)|pwd|kennwort|contraseña|mot de passe|senha|пароль|Пароль|wachtwoord|hasło|lösenord|密码|密碼|パスワード|비밀번호|[_.]pass)(?:\\?["'*]{0,2}[ \t]*(?::|：|=>?)[ \t*]*| is:? )(?:\\?["'`])?([^\s"'`\\;&,<][^\s"'`\\<]{4}[;&,]?[^\s"'`\\;&,<]{1,123})

  # Whole, though it has a mark that would end it elsewhere.
  - id: triagedesk.password.quoted
    name: Password in quotes, as in JSON or SQL
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase)(?:["']?[ \t]*(?::|=>?)[ \t]*| )|identified (?:with \w+ )?by )["']([^\s"']{6,128})["']

  - id: triagedesk.password.option
    name: Password on a command line
    pattern: >-
      (?:--password +|sshpass -p ?|docker login [^\n]{0,100}?-p +|\bmysql(?:dump|admin)? (?:[^\n]{0,100}? )?-p)["']?([^\s"'`-][^\s"'`]{5,127})

  - id: triagedesk.password.cell
    name: Password in an XML element, or in the cell beside its label
    pattern: >-
      (?i)(?:<\w{0,20}password>|\| *password *\| *)([^\s<|]{6,128})(?:</| *\|)

  - id: triagedesk.token
    name: Token or key
    pattern: >-
      (?i)(?:secret|token|(?:api|access|account|secret|private|auth|routing)[ ._-]?key(?:_base)?|cookie:[^\n]{0,80}?sess(?:ion)?_?(?:id)?|[?&]sig(?:nature)?)(?:\\?["'*]{0,2}[ \t]*(?::|=>?)[ \t*]*| is:? )(?:\\?["'`])?([\w.~+/=%-]{16,})

  # Only where it ends its clause, unlike in "Reset password: button does nothing".
  - id: triagedesk.password.word
    name: Password that is a plain word
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase|wort)|pwd|kennwort)(?:["'*]{0,2}[ \t]?:[ \t*]*["'`]?|=["']?| = ["']| is:? ["'`]?)([a-z][a-z-]{3,40})(?:["`;&,)]|'(?:\W|$)|[.!]?[ \t\r]*(?:\n|$)|[.!] | and )

  # As in conf.set("fs.s3a.secret.key", "…"), or Hadoop's <name> and <value>.
  - id: triagedesk.token.pair
    name: Token or key, set by its name
    pattern: >-
      (?i)(?:secret|token|(?:api|access|account|secret|private|auth)[._-]?key)(?:["'],\s*["']|</name>\s*<value>)([\w.~+/=%-]{16,})(?:["']\s*\)|</value>)

  - id: triagedesk.password.pair
    name: Password, set by its name
    pattern: >-
      (?i)(?:pass(?:word|wd|phrase)|secret(?:[._-]?key)?)(?:["'],\s*["']|</name>\s*<value>)([^\s"'<]{4,})(?:["']\s*\)|</value>)

  - id: triagedesk.password.phrase
    name: Password in quotes, with spaces
    pattern: >-
      (?i)pass(?:word|wd|phrase)\\?["']?[ \t]*(?::|=>?)[ \t]*\\?["'](\w[^\s"'\\]*(?: [^\s"'\\]+)+)\\?["']

  # As in Kubernetes' and ECS's lists of variables.
  - id: triagedesk.password.variable
    name: Password in the entry after its name
    pattern: >-
      (?i)(?:name|key)["']?: *["']?[\w.-]*(?:pass(?:word|wd|phrase)|[_.]pass|pwd)["']?,?\s+["']?value["']?: *["']?([^\s"']{6,})

  - id: triagedesk.token.variable
    name: Token or key in the entry after its name
    pattern: >-
      (?i)(?:name|key)["']?: *["']?[\w.-]*(?:secret|token|(?:api|access|secret|private|auth)[._-]?key)["']?,?\s+["']?value["']?: *["']?([\w.~+/=%-]{16,})

  # Other things stand in the places below too, so the value must look like a password by itself.
  - id: triagedesk.password.below.loose
    name: Password alone on the line below its label or heading
    pattern: >-
      (?im)(?:pass(?:word|phrase|wort)[*_ ]*:|^(?:#+|h\d\.) (?:\w+ )?password|^[*_]*password)[*_ \t\r]*\n\s*(?:(?:```|\{code\}|\{noformat\})\s+)?[>*`"'{ ]*([^\s*`"'{}]{6,})[*`"'} \t\r]*$

  - id: triagedesk.password.marked.loose
    name: Password in markup, or in the cell after its label
    pattern: >-
      (?i)password(?:</\w+>|[*_ ])*(?:[:|]|</t[dh]>\s*<td[^<>]*>)(?:</?\w+(?: [^<>]*)?>|&nbsp;|\{\{|[*`| ])*([^\s<>|*`"'{}]{6,})(?:</|\}\}|[*` \r]*(?:\||\n|$))

  - id: triagedesk.password.said.loose
    name: Password in a sentence
    pattern: >-
      (?i)(?:password (?:(?:for|of|on|to) (?:[^\s,;]+ ){1,4}(?:is|was)|is now|was|(?:is |was |been )?(?:changed|set|reset) to)|(?:chang|set|updat)\w* (?:\S+ ){0,3}password (?:(?:for|of) (?:\S+ ){1,3})?to):? [*`"']*([^\s*`"',;&]{6,})

  # Not in capitals, which is how a test's result is written.
  - id: triagedesk.password.short.loose
    name: Password after a short label, or as in .netrc
    pattern: >-
      (?:\b(?:[Pp]ass|[Pp][Ww])["'*]* ?[:=][ \t*]*|(?:\bmachine \S+\s+(?:login \S+\s+)?|\n[ \t]*login \S+\s+)password )["'`]?([^\s"'`,;&]{6,})

  - id: triagedesk.password.login.loose
    name: Password after its user's name, as in "creds are admin / X"
    pattern: >-
      (?i)\b(?:login(?: with|:)|(?:creds|credentials|user(?:name)? ?/ ?(?:pass(?:word)?|pwd?))(?: (?:for|of|on|to)(?: [^\s,;:]+){1,4})?(?: (?:are|is|were|was))?\**:?)[* ]+[`"']?[\w.@+\\-]+[`"']?(?: / |[/:])[`"']?([^\s*`"',;&]{6,})

  - id: triagedesk.password.client
    name: Password for Redis's client
    pattern: >-
      redis-cli (?:[^\n|;&]* )?(?:-a|--pass) +["']?([^\s"'`-][^\s"'`]{5,})

  - id: triagedesk.url-password.oracle
    name: Password in Oracle's JDBC address
    pattern: (?i)jdbc:oracle:\w+:\w+/"?([^\s"/]{3,})"?@
