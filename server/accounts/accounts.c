#include "server/accounts/accounts.h"

#include <string.h>

#include "epicycle/limits.h"
#include "sim/base/text.h"

ep_account *ep_account_named(ep_accounts *accounts, const char *name)
{
    ep_account *account = ep_map_get(&accounts->by_name, name);
    if (account == NULL) {
        account = EP_NEW(ep_account);
        account->name = ep_text_copy(name);
        ep_map_add(&accounts->by_name, account->name, account);
        ep_list_add(&accounts->all, &account->link);
    }
    return account;
}

static void free_record(const ep_idempotency_record *record)
{
    free((char *)record->key);
    free((char *)record->ids);
}

void ep_account_forget_keys(ep_account *account)
{
    EP_EACH (receipt, &account->receipts) {
        free_record(receipt);
    }
    account->receipts.count = 0;
}

static void free_account(ep_account *account)
{
    ep_account_forget_keys(account);
    free(account->receipts.items);
    free(account->ban);
    free(account->name);
    free(account);
}

void ep_account_release(ep_accounts *accounts, ep_account *account)
{
    if (account->connections == 0 && account->ban == NULL && account->receipts.count == 0) {
        ep_map_remove(&accounts->by_name, account->name);
        ep_list_remove(&accounts->all, &account->link);
        free_account(account);
    }
}

void ep_accounts_free(ep_accounts *accounts)
{
    for (ep_link *link = accounts->all.first; link != NULL;) {
        ep_account *account = EP_CONTAINER(link, ep_account, link);
        link = link->next;
        free_account(account);
    }
    ep_map_free(&accounts->by_name);
}

void ep_accounts_ban(ep_accounts *accounts, const ep_ban *ban)
{
    ep_account *account = ep_account_named(accounts, ban->account);
    free(account->ban);
    account->ban = ep_text_copy(ban->reason);
    ep_account_release(accounts, account);
}

void ep_account_remember_key(ep_account *account, const ep_idempotency_record *receipt)
{
    if (account->receipts.count == EP_MAX_RECEIPTS) {
        free_record(&account->receipts.items[0]);
        EP_DROP_FIRST(&account->receipts, 1);
    }
    EP_PUSH(&account->receipts, (ep_idempotency_record){.account = account->name,
                                                        .key = ep_text_copy(receipt->key),
                                                        .request = receipt->request,
                                                        .created = receipt->created,
                                                        .ids = ep_text_copy(receipt->ids)});
}

const ep_idempotency_record *ep_account_find_key(const ep_account *account, const char *key)
{
    EP_EACH (receipt, &account->receipts) {
        if (strcmp(receipt->key, key) == 0) {
            return receipt;
        }
    }
    return NULL;
}

void ep_accounts_recall(ep_accounts *accounts, const ep_commit *commit)
{
    EP_EACH (ban, &commit->bans) {
        ep_accounts_ban(accounts, ban);
    }
    EP_EACH (receipt, &commit->receipts) {
        ep_account_remember_key(ep_account_named(accounts, receipt->account), receipt);
    }
}
