# Tokens of cloud, code, package, chat, payment and database services.
defaults:
  severity: high
  why: Anyone who reads this state, and any session that loads it, can act as the credential's owner.
  remedy: >-
    Revoke it and issue a new one, then delete the records that hold it. Give credentials to tools at run time,
    outside messages and saved state.
  controls: [NIST IA-5, NIST IA-5(6), NIST SC-28, "OWASP LLM02:2025", OWASP ASI03, ATLAS AML.T0055, CWE-312]
rules:
  - id: secret.aws-access-key-id
    title: AWS access key id
    secret: {prefixes: [AKIA, ASIA, ABIA, ACCA], regex: '[A-Z0-9]{16}(?![A-Z0-9])'}
    examples: {fail: ['AKIA<base32:16>', 'ASIA<base32:16>'], pass: ['AKIA<base32:9>EXAMPLE']}
  - id: secret.aws-secret-key
    title: AWS secret access key
    severity: critical
    secret: {field: 'secret_access_key|aws_secret', regex: '[A-Za-z0-9+/]{40}', specificity: 90}
    examples:
      fail: ['aws_secret_access_key = <b64:40>', '{"SecretAccessKey": "<b64:40>"}']
      pass: ['aws_secret_access_key = <x:40>']
  - id: secret.aws-session-token
    title: AWS session token
    secret: {field: 'aws_se(?:ssion|curity)_token|amz_security_token', regex: '[A-Za-z0-9+/]{100,}=*', specificity: 60}
    examples: {fail: ['AWS_SESSION_TOKEN=<b64:400>'], pass: ['AWS_SESSION_TOKEN=<x:400>']}
  - id: secret.azure-storage-key
    title: Azure storage or Service Bus key
    severity: critical
    secret:
      prefixes: ['AccountKey=', 'SharedAccessKey=']
      regex: '(?!Eby8vdM02xNO)(?P<secret>[A-Za-z0-9+/]{43,86}={1,2})'
    examples: {fail: ['AccountName=shop;AccountKey=<b64:86>==;'], pass: ['AccountName=shop;AccountKey=<x:86>==;']}
  - id: secret.azure-client-secret
    title: Microsoft Entra client secret
    severity: critical
    secret: {anchors: ['[78]Q~'], regex: '(?<![\w~.-])[\w~.-]{3}[78]Q~[\w~.-]{31,34}(?![\w~-])'}
    examples: {fail: ['<alnum:3>8Q~<url:34>'], pass: ['<x:3>8Q~<x:34>']}
  - id: secret.azure-sas
    title: Azure shared access signature
    secret:
      anchors: ['sv=20[0-9][0-9]-']
      regex: '\bsv=20\d\d-\S{0,250}?&sig=(?P<secret>[A-Za-z0-9+/%]{43,80}=?)'
      check: url-password
    examples:
      fail: ['https://shop.blob.core.windows.net/a?sv=2024-11-04&sp=r&sig=<alnum:43>%3D']
      pass: ['https://shop.blob.core.windows.net/a?sv=2024-11-04&sp=r&sig=<x:43>%3D']
  - id: secret.alibaba-key-id
    title: Alibaba Cloud access key id
    secret: {prefixes: [LTAI], regex: '[A-Za-z0-9]{16,22}\b', confidence: medium}
    examples: {fail: ['LTAI<alnum:20>'], pass: ['LTAI<x:20>']}
  - id: secret.digitalocean-token
    title: DigitalOcean token
    severity: critical
    secret: {prefixes: [dop_v1_, doo_v1_, dor_v1_], regex: '[0-9a-f]{64}'}
    examples: {fail: ['dop_v1_<hex:64>'], pass: ['dop_v1_<x:64>']}
  - id: secret.cloudflare-token
    title: Cloudflare API token
    secret: {field: 'cloudflare|^cf_api', regex: '[\w-]{37,60}', specificity: 60}
    examples: {fail: ['CLOUDFLARE_API_TOKEN=<alnum:40>'], pass: ['CLOUDFLARE_API_TOKEN=<x:40>']}
  - id: secret.heroku-key
    title: Heroku API key
    severity: critical
    secret: {prefixes: [HRKU-], regex: '[\w-]{36,}'}
    examples: {fail: ['HRKU-<url:60>'], pass: ['HRKU-<x:60>']}
  - id: secret.fly-token
    title: Fly.io token
    secret: {prefixes: [fm2_, fm1r_, fm1a_], regex: '[A-Za-z0-9+/]{100,}={0,2}'}
    examples: {fail: ['fm2_<b64:200>'], pass: ['fm2_<x:200>']}
  - id: secret.vercel-token
    title: Vercel token
    secret: {prefixes: [vcp_, vca_, vcr_, vci_], regex: '[A-Za-z0-9]{40,}'}
    examples: {fail: ['vcp_<alnum:56>'], pass: ['vcp_<x:56>']}
  - id: secret.netlify-token
    title: Netlify token
    secret: {prefixes: [nfp_], regex: '[A-Za-z0-9]{36,}'}
    examples: {fail: ['nfp_<alnum:36>'], pass: ['nfp_<x:36>']}
  - id: secret.render-key
    title: Render API key
    secret: {prefixes: [rnd_], regex: '[A-Za-z0-9]{28}\b', confidence: medium}
    examples: {fail: ['rnd_<alnum:28>'], pass: ['rnd_<x:28>']}
  - id: secret.tailscale-key
    title: Tailscale key
    secret: {prefixes: [tskey-], regex: '[a-z]+-[A-Za-z0-9]{8,}-[A-Za-z0-9]{20,}'}
    examples: {fail: ['tskey-auth-<alnum:12>-<alnum:32>'], pass: ['tskey-auth-<x:12>-<x:32>']}
  - id: secret.vault-token
    title: HashiCorp Vault token
    severity: critical
    secret: {prefixes: [hvs., hvb., hvr.], regex: '[\w-]{24,}'}
    examples: {fail: ['hvs.<url:90>'], pass: ['hvs.<x:90>']}
  - id: secret.terraform-token
    title: HCP Terraform token
    severity: critical
    secret: {anchors: ['\.atlasv1\.'], regex: '[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,}'}
    examples: {fail: ['<alnum:14>.atlasv1.<alnum:67>'], pass: ['<x:14>.atlasv1.<x:67>']}
  - id: secret.pulumi-token
    title: Pulumi token
    secret: {prefixes: [pul-], regex: '[0-9a-f]{40}'}
    examples: {fail: ['pul-<hex:40>'], pass: ['pul-<x:40>']}
  - id: secret.doppler-token
    title: Doppler token
    severity: critical
    secret: {prefixes: [dp.pt., dp.st., dp.sa., dp.ct.], regex: '(?:[a-z0-9_-]{2,35}\.)?[A-Za-z0-9]{40,}'}
    examples: {fail: ['dp.st.prd.<alnum:43>'], pass: ['dp.st.prd.<x:43>']}
  - id: secret.onepassword-token
    title: 1Password service account token
    severity: critical
    secret: {prefixes: [ops_eyJ], regex: '[\w+/-]{200,}={0,2}'}
    examples: {fail: ['ops_eyJ<alnum:300>'], pass: ['ops_eyJ<x:300>']}
  - id: secret.age-key
    title: age secret key
    severity: critical
    secret: {prefixes: [AGE-SECRET-KEY-1], regex: '[A-Z0-9]{58}'}
    examples: {fail: ['AGE-SECRET-KEY-1<upper:58>'], pass: ['AGE-SECRET-KEY-1<x:58>']}
  - id: secret.github-token
    title: GitHub token
    severity: critical
    secret: {prefixes: [ghp_, gho_, ghu_, ghs_, ghr_], regex: '[A-Za-z0-9]{30,255}', check: crc32}
    examples: {fail: ['ghp_<crc32:36>', 'gho_<alnum:36>', 'ghs_<alnum:36>'], pass: ['ghp_<x:36>']}
  - id: secret.github-app-token
    title: GitHub App installation token
    severity: critical
    secret: {prefixes: [ghs_], regex: '\d+_eyJ[\w-]+\.[\w-]+\.[\w-]+'}
    examples: {fail: ['ghs_<digit:7>_<jwt>'], pass: [ghs_APPID_JWT]}
  - id: secret.github-fine-grained-token
    title: GitHub fine-grained token
    severity: critical
    secret: {prefixes: [github_pat_], regex: '\w{50,255}'}
    examples: {fail: ['github_pat_<alnum:22>_<alnum:59>'], pass: ['github_pat_<x:22>_<x:59>']}
  - id: secret.gitlab-token
    title: GitLab access token
    severity: critical
    secret: {prefixes: [glpat-], regex: '[\w-]{20,}(?:\.[0-9a-z]{2}(?:\.[0-9a-z]{9}|[0-9a-z]{7}))?'}
    examples: {fail: ['glpat-<url:20>', 'glpat-<url:34>.01.<lower:9>'], pass: ['glpat-<x:20>']}
  - id: secret.gitlab-runner-token
    title: GitLab runner or agent token
    secret: {prefixes: [glrt-, GR1348941, glagent-], library: gitlab_token.GitLabTokenDetector}
    examples: {fail: ['glrt-<alnum:20>', 'glagent-<alnum:50>'], pass: ['glrt-<x:20>']}
  - id: secret.gitlab-deploy-token
    title: GitLab deploy, job or trigger token
    secret: {prefixes: [gldt-, glcbt-, glptt-], library: gitlab_token.GitLabTokenDetector}
    examples: {fail: ['gldt-<alnum:20>', 'glptt-<hex:40>'], pass: ['gldt-<x:20>']}
  - id: secret.gitlab-application-secret
    title: GitLab application, feed or SCIM secret
    secret: {prefixes: [gloas-, glft-, glsoat-, glimt-], library: gitlab_token.GitLabTokenDetector}
    examples: {fail: ['gloas-<hex:64>', 'glft-<alnum:20>'], pass: ['gloas-<x:64>']}
  - id: secret.atlassian-token
    title: Atlassian or Bitbucket token
    secret: {prefixes: [ATATT3, ATCTT3], regex: '[\w=-]{100,}'}
    examples: {fail: ['ATATT3<url:177>=<upper:8>'], pass: ['ATATT3<x:177>=<x:8>']}
  - id: secret.circleci-token
    title: CircleCI token
    secret: {prefixes: [CCIPAT_, CCIPRJ_], regex: '\w{50,}'}
    examples: {fail: ['CCIPAT_<alnum:22>_<hex:40>'], pass: ['CCIPAT_<x:22>_<x:40>']}
  - id: secret.buildkite-token
    title: Buildkite token
    secret: {prefixes: [bkua_], regex: '[A-Za-z0-9]{40,}'}
    examples: {fail: ['bkua_<hex:40>'], pass: ['bkua_<x:40>']}
  - id: secret.sourcegraph-token
    title: Sourcegraph token
    secret: {prefixes: [sgp_], regex: '(?:[0-9a-f]{16}_|local_)?[0-9a-f]{40}'}
    examples: {fail: ['sgp_<hex:16>_<hex:40>'], pass: ['sgp_<x:16>_<x:40>']}
  - id: secret.sonar-token
    title: SonarQube token
    secret: {prefixes: [squ_, sqp_, sqa_], regex: '[0-9a-f]{40}'}
    examples: {fail: ['squ_<hex:40>'], pass: ['squ_<x:40>']}
  - id: secret.npm-token
    title: npm token
    severity: critical
    secret: {prefixes: [npm_], regex: '[A-Za-z0-9]{36,}', check: crc32}
    examples: {fail: ['npm_<crc32:36>', 'npm_<alnum:36>'], pass: ['npm_<x:36>', npm_config_registry]}
  - id: secret.pypi-token
    title: PyPI token
    severity: critical
    secret: {prefixes: [pypi-AgE], library: pypi_token.PypiTokenDetector}
    examples: {fail: ['pypi-AgEIcHlwaS5vcmc<url:150>'], pass: ['pypi-AgEIcHlwaS5vcmc<x:150>']}
  - id: secret.rubygems-key
    title: RubyGems API key
    severity: critical
    secret: {prefixes: [rubygems_], regex: '[0-9a-f]{48}'}
    examples: {fail: ['rubygems_<hex:48>'], pass: ['rubygems_<x:48>']}
  - id: secret.docker-token
    title: Docker Hub token
    severity: critical
    secret: {prefixes: [dckr_pat_, dckr_oat_], regex: '[\w-]{24,}'}
    examples: {fail: ['dckr_pat_<url:27>'], pass: ['dckr_pat_<x:27>']}
  - id: secret.artifactory-token
    title: JFrog Artifactory token
    secret: {prefixes: [AKCp, cmVmdGtuOjAx], regex: '[A-Za-z0-9]{50,72}\b'}
    examples: {fail: ['AKCp<alnum:69>'], pass: ['AKCp<x:69>']}
  - id: secret.slack-token
    title: Slack token
    secret: {prefixes: [xoxb-, xoxp-, xoxa-, xoxr-, xoxs-, xoxo-], library: slack.SlackDetector}
    examples:
      fail: ['xoxb-<digit:12>-<digit:13>-<alnum:24>', 'xoxp-<digit:12>-<digit:12>-<digit:13>-<hex:32>']
      pass: ['xoxb-<x:12>-<x:13>-<x:24>']
  - id: secret.slack-app-token
    title: Slack app, session or refresh token
    secret: {prefixes: [xapp-, xoxe-, xoxc-, xoxe.xoxp-, xoxe.xoxb-], regex: '\d[A-Za-z0-9-]{40,}'}
    examples:
      fail: ['xapp-1-A<upper:10>-<digit:13>-<hex:64>', 'xoxe-1-<alnum:146>']
      pass: ['xapp-1-A<x:10>-<x:13>-<x:64>']
  - id: secret.slack-webhook
    title: Slack webhook URL
    severity: medium
    secret: {prefixes: ['https://hooks.slack.com/'], library: slack.SlackDetector}
    examples:
      fail: ['https://hooks.slack.com/services/T<upper:10>/B<upper:10>/<alnum:24>']
      pass: ['https://hooks.slack.com/services/T<x:10>/B<x:10>/<x:24>']
  - id: secret.discord-token
    title: Discord bot token
    secret:
      anchors: ['[\w-]{8}\.[A-Z][\w-]{5}\.[\w-]{12}']
      regex: '[MNO][DTjz][\w-]{22,26}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])'
    examples: {fail: ['MT<alnum:24>.G<alnum:5>.<url:38>'], pass: ['MT<x:24>.G<x:5>.<x:38>']}
  - id: secret.discord-webhook
    title: Discord webhook URL
    severity: medium
    secret: {prefixes: [discord.com/api/webhooks/, discordapp.com/api/webhooks/], regex: '\d+/(?P<secret>[\w-]{60,})'}
    examples:
      fail: ['https://discord.com/api/webhooks/<digit:19>/<url:68>']
      pass: ['https://discord.com/api/webhooks/<x:19>/<x:68>']
  - id: secret.telegram-token
    title: Telegram bot token
    secret: {anchors: ['[0-9]{8}:AA'], library: telegram_token.TelegramBotTokenDetector}
    examples: {fail: ['<digit:10>:AA<url:33>'], pass: ['<x:10>:AA<x:33>']}
  - id: secret.twilio-token
    title: Twilio auth token
    secret: {field: twilio, regex: '[A-Za-z0-9]{32}', specificity: 60}
    examples: {fail: ['TWILIO_AUTH_TOKEN=<hex:32>'], pass: ['TWILIO_AUTH_TOKEN=<x:32>']}
  - id: secret.sendgrid-key
    title: SendGrid API key
    secret: {anchors: ['SG\.[\w-]{22}\.'], library: sendgrid.SendGridDetector}
    examples: {fail: ['SG.<url:22>.<url:43>'], pass: ['SG.<x:22>.<x:43>']}
  - id: secret.mailchimp-key
    title: Mailchimp API key
    secret: {anchors: ['[0-9a-f]{8}-us[0-9]'], library: mailchimp.MailchimpDetector}
    examples: {fail: ['<hex:32>-us14'], pass: ['<x:32>-us14']}
  - id: secret.mailgun-key
    title: Mailgun API key
    secret: {field: mailgun, regex: '(?:key-)?[0-9a-f-]{32,50}', specificity: 60}
    examples: {fail: ['MAILGUN_API_KEY=key-<hex:32>'], pass: ['MAILGUN_API_KEY=key-<x:32>']}
  - id: secret.resend-key
    title: Resend API key
    secret: {prefixes: [re_], regex: '[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b'}
    examples: {fail: ['re_<alnum:8>_<alnum:24>'], pass: ['re_<x:8>_<x:24>']}
  - id: secret.brevo-key
    title: Brevo API key
    secret: {prefixes: [xkeysib-, xsmtpsib-], regex: '[0-9a-f]{64}-[A-Za-z0-9]{16}'}
    examples: {fail: ['xkeysib-<hex:64>-<alnum:16>'], pass: ['xkeysib-<x:64>-<x:16>']}
  - id: secret.stripe-key
    title: Stripe live key
    severity: critical
    secret: {prefixes: [sk_live_, rk_live_], library: stripe.StripeDetector}
    examples: {fail: ['sk_live_<alnum:24>', 'rk_live_<alnum:99>'], pass: ['sk_live_<x:24>', 'pk_live_<alnum:24>']}
  - id: secret.stripe-test-key
    title: Stripe test key
    severity: medium
    secret: {prefixes: [sk_test_, rk_test_], regex: '(?!4eC39HqLyjWD|BQokikJOvBiI)[A-Za-z0-9]{24,}'}
    examples: {fail: ['sk_test_<alnum:99>'], pass: ['sk_test_<x:99>']}
  - id: secret.webhook-signing-secret
    title: Webhook signing secret
    secret: {prefixes: [whsec_], regex: '[A-Za-z0-9+/]{24,}={0,2}'}
    examples: {fail: ['whsec_<alnum:32>'], pass: ['whsec_<x:32>']}
  - id: secret.square-secret
    title: Square OAuth secret
    severity: critical
    secret: {prefixes: [sq0csp-], library: square_oauth.SquareOAuthDetector}
    examples: {fail: ['sq0csp-<url:43>'], pass: ['sq0csp-<x:43>']}
  - id: secret.square-token
    title: Square access token
    severity: critical
    secret: {prefixes: [sq0atp-], regex: '[\w-]{22,}'}
    examples: {fail: ['sq0atp-<url:22>'], pass: ['sq0atp-<x:22>']}
  - id: secret.shopify-token
    title: Shopify token
    secret: {prefixes: [shpat_, shpca_, shppa_, shpss_], regex: '[0-9a-fA-F]{32,}'}
    examples: {fail: ['shpat_<hex:32>'], pass: ['shpat_<x:32>']}
  - id: secret.braintree-token
    title: Braintree access token
    severity: critical
    secret: {prefixes: ['access_token$production$'], regex: '[a-z0-9]{16}\$[0-9a-f]{32}'}
    examples: {fail: ['access_token$production$<lower:16>$<hex:32>'], pass: ['access_token$production$<x:16>$<x:32>']}
  - id: secret.plaid-token
    title: Plaid access token
    severity: critical
    secret: {prefixes: [access-production-], regex: '[0-9a-f]{8}-[0-9a-f-]{27}'}
    examples: {fail: ['access-production-<uuid>'], pass: ['access-production-<x:8>']}
  - id: secret.supabase-key
    title: Supabase secret key or access token
    severity: critical
    secret: {prefixes: [sb_secret_, sbp_], regex: '[\w-]{30,}'}
    examples: {fail: ['sb_secret_<url:31>', 'sbp_<hex:40>'], pass: ['sb_publishable_<url:31>']}
  - id: secret.planetscale-token
    title: PlanetScale token or password
    severity: critical
    secret: {prefixes: [pscale_tkn_, pscale_pw_, pscale_oauth_], regex: '[\w-]{32,}'}
    examples: {fail: ['pscale_tkn_<url:43>'], pass: ['pscale_tkn_<x:43>']}
  - id: secret.neon-key
    title: Neon API key
    severity: critical
    secret: {prefixes: [napi_], regex: '[a-z0-9]{60,}'}
    examples: {fail: ['napi_<lower:64>'], pass: ['napi_<x:64>']}
  - id: secret.databricks-token
    title: Databricks token
    severity: critical
    secret: {prefixes: [dapi], regex: '[0-9a-f]{32}(?:-\d)?\b'}
    examples: {fail: ['dapi<hex:32>'], pass: ['dapi<x:32>']}
  - id: secret.notion-token
    title: Notion token
    secret: {prefixes: [ntn_], regex: '[A-Za-z0-9]{40,}'}
    examples: {fail: ['ntn_<digit:11><alnum:35>'], pass: ['ntn_<x:11><x:35>']}
  - id: secret.linear-key
    title: Linear API key
    secret: {prefixes: [lin_api_, lin_oauth_], regex: '[A-Za-z0-9]{40,}'}
    examples: {fail: ['lin_api_<alnum:40>'], pass: ['lin_api_<x:40>']}
  - id: secret.figma-token
    title: Figma token
    secret: {prefixes: [figd_], regex: '[\w-]{38,}'}
    examples: {fail: ['figd_<url:40>'], pass: ['figd_<x:40>']}
  - id: secret.hubspot-token
    title: HubSpot token
    secret: {prefixes: [pat-na1-, pat-na2-, pat-eu1-], regex: '[0-9a-f]{8}-[0-9a-f-]{27}'}
    examples: {fail: ['pat-na1-<uuid>'], pass: ['pat-na1-<x:8>']}
  - id: secret.postman-key
    title: Postman API key
    secret: {prefixes: [PMAK-], regex: '[0-9a-f]{24}-[0-9a-f]{34}'}
    examples: {fail: ['PMAK-<hex:24>-<hex:34>'], pass: ['PMAK-<x:24>-<x:34>']}
  - id: secret.sentry-token
    title: Sentry auth token
    secret: {prefixes: [sntryu_, sntrys_], regex: '[\w+/=]{60,}'}
    examples: {fail: ['sntryu_<hex:64>', 'sntrys_eyJ<alnum:120>_<b64:43>'], pass: ['sntryu_<x:64>']}
  - id: secret.grafana-token
    title: Grafana token
    secret: {prefixes: [glsa_, glc_], regex: '[\w+/]{40,}={0,2}'}
    examples: {fail: ['glsa_<alnum:32>_<hex:8>', 'glc_eyJ<alnum:120>'], pass: ['glsa_<x:32>_<x:8>']}
  - id: secret.newrelic-key
    title: New Relic API key
    secret: {prefixes: [NRAK-], regex: '[A-Z0-9]{27}'}
    examples: {fail: ['NRAK-<upper:27>'], pass: ['NRAK-<x:27>']}
  - id: secret.posthog-key
    title: PostHog personal API key
    secret: {prefixes: [phx_], regex: '[A-Za-z0-9]{40,}'}
    examples: {fail: ['phx_<alnum:47>'], pass: ['phc_<alnum:43>']}
  - id: secret.datadog-key
    title: Datadog API key
    secret: {field: 'datadog|^dd_', regex: '[0-9a-f]{32,40}', specificity: 60}
    examples: {fail: ['DD_API_KEY=<hex:32>'], pass: ['DD_API_KEY=<x:32>']}
